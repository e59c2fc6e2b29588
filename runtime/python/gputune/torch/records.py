"""The times of earlier races, kept as small files in the binary cache."""

import contextlib
import hashlib
import json
from pathlib import Path

import torch

import gputune
from gputune import _native

from .calls import Call
from .race import Times


def folder(call: Call) -> Path | None:
    cache = _native.context_text(call.context(), "cache")
    return Path(cache, "races") if cache else None


def _file(call: Call) -> Path | None:
    """Named for all that the times depend on."""
    card = torch.cuda.get_device_name(call.device) if call.device.type == "cuda" else ""
    peer = torch.__version__, torch.backends.cudnn.version(), torch.backends.cudnn.benchmark
    ours = gputune.__version__, call.configuration()
    work = call.function, call.dtype, call.layouts, call.keywords, call.saves_a_pass, call.prepared
    name = hashlib.sha256(repr((card, peer, work, ours)).encode()).hexdigest()[:32]
    place = folder(call)
    return place and place / f"{name}.json"


def recall(call: Call) -> Times | None:
    """None also for a file that is torn or unreadable."""
    file = _file(call)
    with contextlib.suppress(OSError, ValueError, TypeError):
        return Times(*map(float, json.loads(file.read_bytes()))) if file else None
    return None


def remember(call: Call, times: Times) -> None:
    """A cache that cannot be written costs only another race."""
    if file := _file(call):
        with contextlib.suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(times))

"""The devices that are open: one context for each, for as long as the process lives."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _native, _nvrtc

_nvrtc.announce()

_lock = threading.Lock()
_by_name: dict[str | None, _native.Context] = {}
_by_id: dict[str, _native.Context] = {}
_is_recording = False
_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)  # from before a pause


def _forget_lock() -> None:
    """The thread that holds it does not exist in a forked child."""
    global _lock
    _lock = threading.Lock()


os.register_at_fork(after_in_child=_forget_lock)


def devices() -> dict[str, Any]:
    """The devices and their limits, as `gputune devices --json` lists them.

    The dict has "devices", a list, and "absent", which says why a backend has none.
    """
    found, absent = _native.list_devices()
    for device in found:
        device["f64"] = bool(device["f64"])
        if device["backend"] != "cuda":
            del device["arch"]
    return {"devices": found, "absent": absent}


def context_for(device: str | None) -> _native.Context:
    """`device` is as for `--device`. None is the one that computes on host arrays."""
    with _lock:
        if device not in _by_name:
            context = _native.open_context(device)
            name = _native.context_text(context, "id")
            if name not in _by_id and _is_recording:
                _native.start_recording(context)
            _by_name[device] = _by_name[name] = _by_id.setdefault(name, context)
        return _by_name[device]


def open_contexts() -> list[_native.Context]:
    with _lock:
        return list(_by_id.values())


def start_recording() -> None:
    """Counts the problems that run on every device, also on those that are opened later."""
    global _is_recording
    with _lock:
        if _is_recording:
            raise RuntimeError("gputune.tune is already watching a function")
        for context in _by_id.values():
            _native.start_recording(context)
        _counts.clear()
        _is_recording = True


def _restart_recording(keeps_counts: bool) -> None:
    with _lock:
        for name, context in _by_id.items() if _is_recording else ():
            if keeps_counts:
                _counts[name].update(_native.stop_recording(context))
            _native.start_recording(context)


@contextmanager
def recording_paused() -> Iterator[None]:
    _restart_recording(keeps_counts=True)
    try:
        yield
    finally:
        _restart_recording(keeps_counts=False)


def stop_recording() -> dict[str, Counter[str]]:
    """For each device's id, how often each problem ran."""
    global _is_recording
    with _lock:
        _is_recording = False
        for name, context in _by_id.items():
            _counts[name].update(_native.stop_recording(context))
        return dict(_counts)

"""Times gputune's kernel and PyTorch's in turns, on a CUDA device."""

import functools
import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import torch

from .calls import Call, Operands

_ROUNDS = 5
_MOST_SETS = 32

# Long kernels drive a card to its power limit, where the thriftier wins, so they get long turns.
_LONG_KERNEL_US = 100
_SHORT_TURN_US, _LONG_TURN_US = 1_000, 30_000

# What a pause of the host may add to one reading.
_PAUSE_US = 1_000


class Times(NamedTuple):
    gputune_us: float
    torch_us: float


def can_race(device: torch.device) -> bool:
    return bool(device.type == "cuda")


@functools.cache
def _stream(device: torch.device) -> torch.cuda.Stream:
    """One for all races, since cuBLAS keeps a workspace for each stream that it has seen."""
    return torch.cuda.Stream(device)


def _capture(run: Callable[[Operands], None], sets: list[Operands]) -> torch.cuda.CUDAGraph:
    run(sets[0])  # the libraries set themselves up, which a capture would refuse
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin(capture_error_mode="thread_local")
    try:
        for operands in sets:
            run(operands)
    finally:
        graph.capture_end()
    return graph


def _microseconds(graph: torch.cuda.CUDAGraph, replays: int) -> float:
    """Of one replay. The first is not timed, so that the host is ahead of the device."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()
    start.record()
    for _ in range(replays):
        graph.replay()
    end.record()
    end.synchronize()
    return float(1e3 * start.elapsed_time(end) / replays)


def _take_turns(read: Callable[[int, int], float], runs: int) -> Times:
    """`read(side, replays)` times a side's graph of `runs` runs. A clear loser gets one turn."""
    firsts = [read(side, 1) for side in (0, 1)]
    times = [[first] for first in firsts]
    if max(firsts) < 2 * min(firsts) + _PAUSE_US:
        is_long = min(firsts) >= _LONG_KERNEL_US * runs
        replays = math.ceil((_LONG_TURN_US if is_long else _SHORT_TURN_US) / max(firsts))
        for number in range(_ROUNDS - 1):
            for side in (0, 1) if number % 2 else (1, 0):
                times[side].append(read(side, replays))
    return Times(*(statistics.median(side) / runs for side in times))


def race(call: Call) -> Times:
    """Runs rotate through more operands than the L2 cache holds, as a model's layers do."""
    cache_bytes = torch.cuda.get_device_properties(call.device).L2_cache_size
    count = min(_MOST_SETS, math.ceil(2 * cache_bytes / call.nbytes))
    with torch.cuda.device(call.device), torch.cuda.stream(_stream(call.device)):
        generator = torch.Generator(call.device)
        sets = [call.random_operands(generator) for _ in range(count)]
        sets *= math.ceil(4 / count)  # neighbours in a graph overlap, as they do in a model
        graphs = [_capture(run, sets) for run in (call.run_gputune, call.run_torch)]
        return _take_turns(lambda side, replays: _microseconds(graphs[side], replays), len(sets))

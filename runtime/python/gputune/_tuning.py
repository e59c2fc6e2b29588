"""Tuning the problems that a function runs."""

import html
import json
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._contexts import context_for, start_recording, stop_recording
from ._jobs import refresh


class Report(dict[str, Any]):
    """A JSON report, as `gputune tune --json` prints. A notebook shows it as the report page."""

    def page(self) -> str:
        """The report as one HTML document."""
        return _native.report_page(json.dumps(self))

    def _repr_html_(self) -> str:
        # In a frame, the page's style and the notebook's leave each other alone.
        return (
            f'<iframe sandbox title="Tuning report" srcdoc="{html.escape(self.page())}" '
            'style="width: 100%; height: 40em; border: 0"></iframe>'
        )


class ProgressBar:
    """One line on standard error, which is cleared at the end."""

    CELLS = 20

    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
        self.is_shown = is_watched if is_wanted is None else is_wanted
        self.line = ""

    def write(self, line: str) -> None:
        line = line[: shutil.get_terminal_size((120, 0)).columns - 1]
        if self.is_shown and line != self.line:
            ending = "" if line else "\r"
            print(f"\r{line:{len(self.line)}}", end=ending, file=sys.stderr, flush=True)
        self.line = line

    def show(self, fraction: float, problem: str, trials: int, best_us: float) -> None:
        bar = "#" * round(fraction * self.CELLS)
        best = f", best {best_us:.4g} us" if best_us else ""
        self.write(f"[{bar:{self.CELLS}}] {fraction:4.0%}  {trials} trials{best}  {problem}")


def tune_tasks(
    context: _native.Context,
    tasks: tuple[tuple[_native.Problem, int], ...],
    options: tuple[str, ...],
    progress: bool | None,
) -> Report:
    bar = ProgressBar(progress)
    try:
        text = _native.tune(context, tasks, options, bar.show)
    finally:
        bar.write("")
    return Report(json.loads(text.decode(errors="replace")))


def tune_problems(
    counts: Mapping[str, int],
    device: str | None,
    budget: float,
    *,
    progress: bool | None = None,
) -> Report:
    """Tunes problems, given by their keys with how often each runs.

    `device` is as for `--device`, or None for the one that computes on host arrays.
    """
    tasks = tuple((_native.problem_from_key(key), count) for key, count in counts.items())
    try:
        return tune_tasks(context_for(device), tasks, (f"budget={budget}", "log=yes"), progress)
    finally:
        refresh()


def merge_models(recorded: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """Devices of one model share their winners, so the first of them is tuned for all."""
    first_of_model: dict[tuple[str, ...], str] = {}
    merged: dict[str, Counter[str]] = {}
    for device, counts in recorded.items():
        if counts:
            model = tuple(_native.context_text(context_for(device), n) for n in ("name", "backend"))
            merged.setdefault(first_of_model.setdefault(model, device), Counter()).update(counts)
    return merged


def tune(
    function: Callable[..., object], *args: Any, budget: float = 60, progress: bool | None = None
) -> Report:
    """Calls `function(*args)` once, and tunes the problems that gputune ran meanwhile.

    The budget, in seconds, goes where the function's time goes. The winners are stored in the
    database, and later calls use them. After Ctrl-C, what was finished is kept and used too.
    `progress` turns the bar on or off; by default it shows in terminals and notebooks.
    """
    if not budget > 0:
        raise ValueError(f"budget is {budget!r}, but must be a number of seconds above 0")
    start_recording()
    try:
        function(*args)
    finally:
        work = merge_models(stop_recording())
    if not work:
        name = getattr(function, "__name__", type(function).__name__)
        raise ValueError(f"{name} ran none of gputune's kernels, so there is nothing to tune")
    report, *others = (
        tune_problems(counts, device, budget / len(work), progress=progress)
        for device, counts in work.items()
    )
    for other in others:
        report["results"] += other["results"]
    return report

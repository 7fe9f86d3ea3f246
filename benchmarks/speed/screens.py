"""The rows that time the terminal UI."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import quantiles

from benchmarks.speed.bench import HEADWATER, Bench
from benchmarks.speed.generators.templated import RUN_EVENTS
from benchmarks.speed.inputs import files_in
from benchmarks.speed.processes import Cost, MeasurementError
from benchmarks.speed.table import Row, duration, memory_aim
from benchmarks.speed.terminal import Terminal

_TOOLONG_AIM = 2
_KEY_AIM_SECONDS = 0.05
_KEY_INTERVAL_SECONDS = 0.03  # As when a key is held down.
_WATCHED_SECONDS = 5  # Memory is watched this long after the runs are listed, while the first ones are checked.
_DOWN = b"\x1b[B"

# What is on the screen at each stage.
_JSON_LINE = r'\{"\w+":'
_EVENT_ROW = r"\d\d:\d\d:\d\d "
_RUN_LIST = "events  findings"
_REVIEW = "next finding"
_VERDICT = r"· \d+ finding"
_PROGRESS = r"\d+%"
_CURSOR_ROW = r"▌.{{0,80}}?run-0\.{number} "


def keys(bench: Bench) -> Iterator[Row]:
    """Yield the time from a press of Down until the cursor is drawn on the next row, while one run is analysed."""
    events = bench.scaled(100_000, 1000)
    path = bench.inputs.one_run(events)
    progress: set[str] = set()

    def trial() -> list[Cost]:
        with bench.terminal([*HEADWATER, path]) as terminal:
            opened = terminal.wait_for(_REVIEW)
            delays = list(_delays_until_verdict(terminal, progress))
            analysed = terminal.seconds
        if len(delays) < 2:
            raise MeasurementError("the analysis ended before keys could be timed")
        slow_key = quantiles(delays, n=20, method="inclusive")[-1]
        return [Cost(seconds, terminal.megabytes) for seconds in (slow_key, analysed - opened)]

    key, analysis = bench.medians(trial)
    yield Row(
        f"A key, at the 95th percentile, while one run of {events:,} events is analysed",
        key,
        f"the analysis takes {duration(analysis.seconds)}, and shows {len(progress)} steps of progress",
        {duration(_KEY_AIM_SECONDS): key.seconds <= _KEY_AIM_SECONDS, **memory_aim(key), "progress": len(progress) > 1},
    )


def _delays_until_verdict(terminal: Terminal, progress: set[str]) -> Iterator[float]:
    """Press Down again and again, and yield each delay. Add the percentages that are drawn to `progress`."""
    cursor = 1
    while not re.search(_VERDICT, terminal.text()):
        cursor += 1
        pressed = terminal.seconds
        terminal.press(_DOWN)
        yield terminal.wait_for(f"{_CURSOR_ROW.format(number=cursor)}|{_VERDICT}") - pressed
        terminal.idle(_KEY_INTERVAL_SECONDS)
        progress.update(re.findall(_PROGRESS, terminal.text()))


def export(bench: Bench, format: str, title: str) -> Iterator[Row]:
    path = bench.inputs.export(format, bench.scaled(1000))
    yield _first_screen(bench, f"{title} export of {path.stat().st_size / 1e6:,.0f} MB", path)


def sessions(bench: Bench) -> Iterator[Row]:
    folder = bench.inputs.sessions(count := bench.scaled(1000, 2))
    megabytes = sum(file.stat().st_size for file in files_in(folder)) / 1e6
    yield _first_screen(bench, f"a folder of {count:,} Claude Code sessions, {megabytes:,.0f} MB", folder)


def _first_screen(bench: Bench, what: str, path: Path) -> Row:
    """Return the time until events or runs are drawn, and the peak memory until some runs have been checked.

    toolong is given the templated ledger. On the long lines of an export it takes minutes, which would flatter us.
    """
    toolong_command = bench.toolong and [bench.toolong, bench.inputs.ledger(bench.scaled(1_000_000, RUN_EVENTS))]

    def trial() -> list[Cost]:
        with bench.terminal([*HEADWATER, path]) as terminal:
            times = [terminal.wait_for(f"{_EVENT_ROW}|{_RUN_LIST}"), terminal.wait_for(_RUN_LIST)]
            terminal.idle(_WATCHED_SECONDS)
        costs = [Cost(seconds, terminal.megabytes) for seconds in times]
        if toolong_command:
            with bench.terminal(toolong_command) as terminal:
                costs.append(Cost(terminal.wait_for(_JSON_LINE), 0))
        return costs

    first, listed, *toolong = bench.medians(trial)
    comparison, aims = "no toolong to compare with", memory_aim(first)
    if toolong:
        ratio = first.seconds / toolong[0].seconds
        comparison = f"{ratio:.1f} × toolong's {duration(toolong[0].seconds)}"
        aims = {f"{_TOOLONG_AIM} × toolong": ratio <= _TOOLONG_AIM} | aims
    return Row(f"First screen of {what}", first, f"{comparison}; runs listed at {duration(listed.seconds)}", aims)

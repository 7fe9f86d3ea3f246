"""The rows that time a command to its end."""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.speed.bench import HEADWATER, Bench
from benchmarks.speed.generators import shapes, templated
from benchmarks.speed.inputs import SETTLING_SECONDS, files_in
from benchmarks.speed.processes import Command, Cost, MeasurementError
from benchmarks.speed.table import AT_ONCE_SECONDS, Row, at_once_aim, duration, memory_aim

_CHECK = ("check", "--jobs", "1", "--json")
_GROWTH_AIM = 12  # Of time and of memory, for ten times the events.
_SUMMARISED_SESSIONS = 100

# Each shape's small size, the step in which the size is scaled, and a description of its large size.
_SHAPE_SIZES = {
    "runs": (2000, shapes.RUN_EVENTS, f"events in runs of {shapes.RUN_EVENTS}"),
    "long": (2000, 10, "events in one run"),
    "readall": (40, 4, "messages that each read all earlier ones"),
    "fanin": (100, 10, "workers and one summary"),
    "history": (30, 3, "model calls that each repeat the history"),
}


def real_runs(bench: Bench) -> Iterator[Row]:
    if bench.real_runs is None:
        yield Row("`check` of real runs", None, "skipped: give --real-runs", {})
    else:
        yield _check_against_release(bench, bench.real_runs, "real runs", aim=5)


def real_session(bench: Bench) -> Iterator[Row]:
    if bench.real_session is None:
        yield Row("`why` on a real coding session", None, "skipped: give --real-session", {})
        return
    why: Command = ["why", bench.real_session, "--json"]
    ours = [*HEADWATER, *why]
    release, cold, again = bench.medians(
        lambda: [bench.cold([bench.release, *why]), bench.cold(ours), bench.warm(ours)]
    )
    _require_same_output(cold, again)
    yield _speed_up(f"`why` on a real coding session of {_size(bench.real_session)}", cold, release, aim=2)
    yield Row(
        "The same, opened again", again, f"{again.seconds / cold.seconds:.0%} of the first time", at_once_aim(again)
    )


def prose(bench: Bench) -> Iterator[Row]:
    path = bench.inputs.shape("runs", 10 * _small_size(bench, "runs"))
    yield _check_against_release(bench, path, "runs of shuffled real sentences", aim=3)


def _check_against_release(bench: Bench, path: Path, what: str, aim: int) -> Row:
    programs: list[Command] = [[bench.release], HEADWATER]
    release, ours = bench.medians(lambda: [bench.cold([*program, *_CHECK, path]) for program in programs])
    answer = orjson.loads(ours.output)
    work = f"`check --jobs 1` of {answer['runs']:,} {what}, {answer['events']:,} events in {_size(path)}"
    return _speed_up(work, ours, release, aim)


def _speed_up(work: str, ours: Cost, release: Cost, aim: int) -> Row:
    ratio = release.seconds / ours.seconds
    result = f"{ratio:.1f} × as fast as the release's {duration(release.seconds)}"
    return Row(work, ours, result, {f"{aim} ×": ratio >= aim})


def _size(path: Path) -> str:
    return f"{sum(file.stat().st_size for file in files_in(path)) / 1e6:,.1f} MB"


def _require_same_output(first: Cost, cached: Cost) -> None:
    if first.output != cached.output:
        raise MeasurementError("the answer from the cache differs from the first one")


def _small_size(bench: Bench, shape: str) -> int:
    size, step, _ = _SHAPE_SIZES[shape]
    return bench.scaled(size, step)


def growth(bench: Bench, shape: str) -> Iterator[Row]:
    """Yield how the cost of `check` grows with ten times the events, and what only the large ledger leaves out."""
    size = _small_size(bench, shape)
    paths = [bench.inputs.shape(shape, size), bench.inputs.shape(shape, 10 * size)]
    small, large = bench.medians(lambda: [bench.cold([*HEADWATER, *_CHECK, path]) for path in paths])
    ratios = {"time": large.seconds / small.seconds, "memory": large.megabytes / small.megabytes}
    byte_ratio = paths[1].stat().st_size / paths[0].stat().st_size
    left_out = sorted(_reasons_not_assessed(large) - _reasons_not_assessed(small))
    yield Row(
        f"`{shape}`: {10 * size:,} {_SHAPE_SIZES[shape][2]}, against {size:,}",
        large,
        f"{ratios['time']:.1f} × the time and {ratios['memory']:.1f} × the memory, for {byte_ratio:.0f} × the bytes",
        {f"{_GROWTH_AIM} × {name}": ratio <= _GROWTH_AIM for name, ratio in ratios.items()},
        tuple(f"Not assessed in the large `{shape}` only: {reason}." for reason in left_out),
    )


def _reasons_not_assessed(check: Cost) -> set[str]:
    return {entry["reason"] for entry in orjson.loads(check.output)["not_assessed"]}


def million(bench: Bench, *, in_sqlite: bool) -> Iterator[Row]:
    """Yield the costs of `why` and `check` on a templated ledger, in units of P, a bare parse of its JSON Lines."""
    events = bench.scaled(1_000_000, templated.RUN_EVENTS)
    ledger = bench.inputs.ledger(events)
    path = bench.inputs.database(ledger) if in_sqlite else ledger
    faulty_runs = [f"run-{number}" for number in range(0, events // templated.RUN_EVENTS, templated.FAULT_INTERVAL)]

    why: Command = [*HEADWATER, "why", path, "--run", faulty_runs[len(faulty_runs) // 2], "--json"]
    parse, cold, cached = bench.medians(lambda: [_bare_parse(ledger), bench.cold(why), bench.warm(why)])
    if (orjson.loads(cold.output)["divergence"] or {}).get("kind") != templated.FAULT_KIND:
        raise MeasurementError("`why` missed the planted fault")
    _require_same_output(cold, cached)
    where = f"{events:,} templated events in {'SQLite' if in_sqlite else 'JSON Lines'}, {_size(path)}"
    yield _in_parses(f"{where}; P is {duration(parse.seconds)}: `why --run`", cold, parse, aim=2.5)
    yield _in_parses("The same, cached", cached, parse, aim=0.5)

    [check] = bench.medians(lambda: [bench.cold([*HEADWATER, "check", path, "--jobs", "2", "--json"])])
    found = sorted((finding["run"], finding["kind"]) for finding in orjson.loads(check.output)["findings"])
    is_exact = found == sorted((run, templated.FAULT_KIND) for run in faulty_runs)
    row = _in_parses(f"`check --jobs 2` of them, with {len(found):,} findings", check, parse, aim=40)
    row.aims[f"exactly the {len(faulty_runs):,} planted"] = is_exact
    yield row


def _bare_parse(ledger: Path) -> Cost:
    began = time.perf_counter()
    with ledger.open("rb") as stream:
        for line in stream:
            orjson.loads(line)
    return Cost(time.perf_counter() - began, 0)


def _in_parses(work: str, cost: Cost, parse: Cost, aim: float) -> Row:
    ratio = cost.seconds / parse.seconds
    return Row(work, cost, f"{ratio:.{2 if ratio < 10 else 0}f} P", {f"{aim:g} P": ratio <= aim} | memory_aim(cost))


def summaries(bench: Bench) -> Iterator[Row]:
    """Yield the costs of `runs` and `patterns` on a copy of a folder of sessions, to which a file is added."""
    count = bench.scaled(_SUMMARISED_SESSIONS, 2)
    [new_file] = files_in(bench.inputs.sessions(1, first=count))
    with TemporaryDirectory(dir=bench.work) as temporary:
        folder = shutil.copytree(bench.inputs.sessions(count), Path(temporary, "sessions"))
        time.sleep(SETTLING_SECONDS)
        for name in ("runs", "patterns"):
            first, unchanged, grown, alone = bench.medians(partial(_summary_trial, bench, name, folder, new_file))
            result = (
                f"first time {duration(first.seconds)}; after one new file {duration(grown.seconds)},"
                f" which alone takes {duration(alone.seconds)}"
            )
            only_new_file = {f"{AT_ONCE_SECONDS} s plus the new file": grown.seconds <= AT_ONCE_SECONDS + alone.seconds}
            work = f"`{name}` on an unchanged folder of {count:,} sessions, {_size(folder)}"
            yield Row(work, unchanged, result, at_once_aim(unchanged) | only_new_file)


def _summary_trial(bench: Bench, name: str, folder: Path, new_file: Path) -> list[Cost]:
    """Return a command's costs: the first time, on the unchanged folder, after a new file, and on that file alone."""
    command: Command = [*HEADWATER, name, "--json"]
    first, unchanged = bench.cold([*command, folder]), bench.warm([*command, folder])
    _require_same_output(first, unchanged)
    added = Path(shutil.copy(new_file, folder))
    grown = bench.warm([*command, folder])
    added.unlink()
    if grown.output == first.output:
        raise MeasurementError(f"`{name}` did not notice the new file")
    return [first, unchanged, grown, bench.cold([*command, new_file])]

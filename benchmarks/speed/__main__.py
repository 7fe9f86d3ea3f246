"""Measure Headwater's speed and memory, and print a Markdown table. NAMES chooses rows; by default, all."""

import os
import platform
import re
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import psutil

from benchmarks.speed import commands, screens
from benchmarks.speed.bench import RELEASE_COMMIT, ROOT, Bench
from benchmarks.speed.generators.shapes import SHAPES
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.processes import MeasurementError
from benchmarks.speed.table import HEADER, Row

MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "real-runs": commands.real_runs,
    "real-session": commands.real_session,
    "prose": commands.prose,
    **{shape: partial(commands.growth, shape=shape) for shape in SHAPES},
    "jsonl": partial(commands.million, in_sqlite=False),
    "sqlite": partial(commands.million, in_sqlite=True),
    "keys": screens.keys,
    "otlp": partial(screens.export, format="otlp", title="an OTLP"),
    "langfuse": partial(screens.export, format="langfuse", title="a Langfuse"),
    "sessions": screens.sessions,
    "summaries": commands.summaries,
}
OWN_PROSE = tuple(sorted((ROOT / "benchmarks" / "data").glob("tuned-*/ledger.jsonl")))

_EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)
_PROGRAM = click.Path(exists=True, dir_okay=False, executable=True, resolve_path=True, path_type=Path)
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(MEASUREMENTS)))
@click.option("--real-runs", type=_EXISTING, help="A folder of real runs, for `check`.")
@click.option("--real-session", type=_EXISTING, help="A real coding session, for `why`.")
@click.option("--prose", type=_EXISTING, multiple=True, help="Runs whose sentences fill the generated files.")
@click.option("--baseline", type=_PROGRAM, help=f"The `headwater` of {RELEASE_COMMIT}, if it is already installed.")
@click.option("--toolong", type=_PROGRAM, default=shutil.which("tl"), help="toolong's `tl`, if not on the PATH.")
@click.option("--work", type=_FOLDER, default=ROOT / "build" / "speed", help="Where files are kept between runs.")
@click.option("--scale", type=click.FloatRange(min=0, min_open=True), default=1.0, help="Multiplies generated sizes.")
@click.option("--repeats", type=click.IntRange(min=1), default=1, help="How often each command is timed.")
def main(
    names: tuple[str, ...],
    real_runs: Path | None,
    real_session: Path | None,
    prose: tuple[Path, ...],
    baseline: Path | None,
    toolong: Path | None,
    work: Path,
    scale: float,
    repeats: int,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    os.chdir(ROOT)  # So that `python -m headwater` runs this checkout.
    bench = Bench(work, Inputs(work, prose or OWN_PROSE), scale, repeats, real_runs, real_session, toolong, baseline)
    sources = ", ".join(f"`{path.name}`" for path in prose) or "the project's own tuned sets, which are model-written"
    print(f"{_hardware()}. {f'Medians of {repeats} runs' if repeats > 1 else 'One run'} of each command.")
    print(f"Generated prose is from {sources}." + (f" The scale is {scale:g}; the aims are for 1." * (scale != 1)))
    print(f"\n{HEADER}", flush=True)
    notes, has_failed = list[str](), False
    for name in dict.fromkeys(names or MEASUREMENTS):
        try:
            for row in MEASUREMENTS[name](bench):
                print(row, flush=True)
                notes += row.notes
        except MeasurementError as error:
            print(Row(f"`{name}`", None, f"failed: {error}", {}), flush=True)
            has_failed = True
    if bench.inputs.ready_made:
        notes.append(f"Ready-made, not generated: {', '.join(sorted(bench.inputs.ready_made))}.")
    for note in notes:
        print(f"\n{note}")
    raise SystemExit(has_failed)


def _hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}"
    )


if __name__ == "__main__":
    main()

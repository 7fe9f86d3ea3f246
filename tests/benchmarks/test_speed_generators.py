"""The speed benchmark's generated files load as what they are meant to be."""

import pytest

from benchmarks.speed import inputs as inputs_module
from benchmarks.speed.generators import sessions, templated, traces
from benchmarks.speed.generators.files import write_lines
from benchmarks.speed.generators.prose import Prose, sentences_in
from benchmarks.speed.generators.shapes import SHAPES
from benchmarks.speed.inputs import Inputs
from headwater import Case

SENTENCES = [f"The warehouse in district {number} was inspected early on Monday." for number in range(5000)]


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs_module, "SETTLING_SECONDS", 0)
    write_lines(tmp_path / "prose.jsonl", [{"agent": "writer", "text": " ".join(SENTENCES)}])
    return Inputs(tmp_path / "work", [tmp_path / "prose.jsonl"])


def events_by_run(path):
    """Return each run's number of events, but for the configuration that a loader adds for the model's name."""
    with Case.open(path) as case:
        return [sum(event.kind != "config" for event in case.events(run=run)) for run in case.run_ids]


def test_only_whole_sentences_are_taken_as_prose(tmp_path):
    text = f'# Notes\n{SENTENCES[1]} {SENTENCES[0]} Too short.\n{{"district": 7}}\n{SENTENCES[1]}'
    write_lines(tmp_path / "prose.jsonl", [{"agent": "writer", "text": text}])
    assert sentences_in([tmp_path / "prose.jsonl"]) == SENTENCES[:2]


@pytest.mark.parametrize(
    ("shape", "size", "events"),
    [("runs", 100, [50, 50]), ("long", 40, [40]), ("readall", 8, [8]), ("fanin", 20, [22]), ("history", 5, [10])],
)
def test_a_shape_has_its_size_and_is_the_same_each_time(inputs, shape, size, events):
    assert events_by_run(inputs.shape(shape, size)) == events
    assert list(SHAPES[shape](Prose(SENTENCES), size)) == list(SHAPES[shape](Prose(SENTENCES), size))


@pytest.mark.parametrize("format", traces.EXPORTS)
def test_an_export_has_a_run_for_each_trace(inputs, format):
    path = inputs.export(format, megabytes=1)
    assert path.stat().st_size >= 10**6
    assert set(events_by_run(path)) == {2 * traces.CALLS_PER_TRACE}


def test_each_session_is_a_run_and_a_later_one_has_a_new_name(inputs):
    folder, later = inputs.sessions(2), inputs.sessions(1, first=2)
    assert events_by_run(folder) == [1 + 3 * sessions.TOOL_CALLS] * 2
    assert len({path.name for path in [*folder.iterdir(), *later.iterdir()]}) == 3


@pytest.mark.parametrize("in_sqlite", [False, True])
def test_a_templated_ledger_has_exactly_its_planted_faults(inputs, tmp_path, in_sqlite):
    write_lines(ledger := tmp_path / "ledger.jsonl", templated.ledger(12 * 16, run_events=16))
    with Case.open(inputs.database(ledger) if in_sqlite else ledger) as case:
        found = sorted((finding.run, finding.kind) for finding in case.check().findings)
    assert found == [("run-0", templated.FAULT_KIND), ("run-10", templated.FAULT_KIND)]


def test_a_generated_file_is_kept_and_a_ready_made_one_comes_first(inputs, tmp_path):
    written = inputs.shape("fanin", 10).stat().st_mtime_ns
    assert inputs.shape("fanin", 10).stat().st_mtime_ns == written
    (ready_made := tmp_path / "work" / "fanin-10.jsonl").write_text("")
    assert inputs.shape("fanin", 10) == ready_made
    assert inputs.ready_made == {"fanin-10.jsonl"}

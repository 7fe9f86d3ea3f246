import gzip
import random

import pytest

from headwater.loaders.dialects import otel
from headwater.loaders.groups.group import GroupPart
from tests.loaders.groups.comparing import assert_same, ledger_of
from tests.loaders.opening import put
from tests.support import FIXTURES, PUBLIC, ROOT

FOLDERS = [FIXTURES / "spans", *sorted(path for path in (FIXTURES / "frameworks").iterdir() if path.is_dir())]
FOLDERS += [ROOT / "sample_ledgers", *sorted((PUBLIC / "formats").glob("[clo]*")), *PUBLIC.parent.glob("format-cases")]
FILES = [*sorted((FIXTURES / "spans").iterdir()), *sorted((FIXTURES / "frameworks").rglob("*.otlp.jsonl"))]
FILES += sorted((PUBLIC / "real-files").glob("[cjl]*.json*"))
TWO_STORIES = b"".join(
    (FIXTURES / f"frameworks/{name}/incident.otlp.jsonl").read_bytes() for name in ("crewai", "otel_genai")
)


@pytest.mark.parametrize("path", [*FOLDERS, *FILES], ids=lambda path: "/".join(path.parts[-2:]))
def test_an_indexed_input_is_the_same_as_one_read_whole(path):
    assert_same(path)


@pytest.mark.parametrize("seed", range(12))
def test_damage_gives_the_same_events_and_warnings(tmp_path, seed):
    chance = random.Random(seed)
    start = chance.randrange(len(TWO_STORIES))
    filler = chance.choice([b"", b"\n", b"\0" * 40, b"\nStarting the collector\n", b"\xff"])
    assert assert_same(put(tmp_path / "log.jsonl", TWO_STORIES[:start], filler, TWO_STORIES[start + 900 :]))["events"]


def test_a_compressed_export_is_indexed_too(tmp_path):
    assert_same(path := put(tmp_path / "log.jsonl.gz", gzip.compress(TWO_STORIES)))
    with ledger_of(path) as ledger:
        assert {type(part) for [part] in ledger.parts.values()} == {GroupPart}


def test_a_part_that_is_sent_to_another_machine_brings_its_events_and_counts(tmp_path):
    with ledger_of(put(tmp_path / "log.jsonl", TWO_STORIES)) as ledger:
        [part], *_ = ledger.parts.values()
        sent = part.portable()
        assert sent.events(ledger.load_report) == part.events(type(ledger.load_report)())
        assert ledger.load_report.tally["skipped"] + ledger.load_report.tally["merged"]


def test_a_run_that_the_dialect_fails_on_is_reported_as_lost(tmp_path, monkeypatch):
    with ledger_of(put(tmp_path / "log.jsonl", TWO_STORIES)) as ledger:
        monkeypatch.setattr(otel, "spans_to_events", lambda *_: 1 / 0)
        [event] = ledger.events(next(iter(ledger.parts)))
        assert event.withheld == "the run cannot be read"
        assert "the otel loader failed on it (ZeroDivisionError" in ledger.load_report.diagnostics[0].message
        assert ledger.load_report.unreadable_share > 0.1

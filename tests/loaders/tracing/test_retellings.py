from contextlib import closing

import pytest

from headwater.graph.run import Run
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options
from headwater.loaders.records import Account
from headwater.loaders.tracing.retellings import joined
from tests.loaders.frameworks import FRAMEWORKS, load, of_kind, said


def together(*paths):
    parts, account = {}, Account()
    for path in paths:
        with closing(Ledger([str(FRAMEWORKS / path)], Options())) as ledger:
            [format] = ledger.formats.values()
            parts.setdefault(format, []).extend(part for held in ledger.parts.values() for part in held)
    return [Run(part.run, list(part.events(account))) for part in joined(parts, account)], account


@pytest.mark.parametrize(
    "paths",
    [
        ("crewai/incident.otlp.jsonl", "crewai/incident.log.json", "crewai/incident.db"),
        ("crewai/incident.react.db", "crewai/incident.react.log.txt"),
        ("langgraph/incident.otlp.jsonl", "langgraph/incident.db"),
        ("migration/crewai-managed-en.otlp.jsonl", "migration/crewai-managed-en.db"),
        ("migration/crewai-parallel-zh.db", "migration/crewai-parallel-zh.log.json"),
    ],
)
def test_the_fullest_telling_stands_and_nothing_is_doubled(paths):
    [run], account = together(*paths)
    assert run.events == load(paths[0]).run.events
    assert {place.path for place in account.fates} == {str(FRAMEWORKS / path) for path in paths[1:]}


def test_runs_with_the_same_words_at_other_times_stay_apart():
    runs, _ = together(*sorted((FRAMEWORKS / "crewai").iterdir()), "langgraph/incident.db")
    assert sorted("runway" in run.output.text for run in runs) == [False, False, True, True, True]


def test_a_log_in_local_time_joins_its_database(tmp_path):
    log = tmp_path / "log.json"
    log.write_bytes((FRAMEWORKS / "crewai/incident.log.json").read_bytes().replace(b" 02:41:", b" 08:11:"))
    assert len(together("crewai/incident.db", log)[0]) == 1


def test_what_only_the_poorer_telling_holds_is_added(tmp_path):
    log = tmp_path / "log.json"
    log.write_bytes((FRAMEWORKS / "crewai/incident.log.json").read_bytes().replace(b"The registry shows", b"I saw"))
    [run], _ = together("crewai/incident.db", log)
    [added] = [event for event in run.events if event.text.startswith("I saw")]
    assert run.parent(added.id).to == "Compliance Officer" and run.diagnostics == []
    assert of_kind(run, "output") == [said(run, "writer")]

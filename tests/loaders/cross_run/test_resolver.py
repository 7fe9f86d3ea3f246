import pytest

from headwater.graph.events import Basis
from headwater.graph.findings import Fault
from headwater.loaders.cross_run.resolver import CrossRunResolver
from headwater.review.case import Case
from tests.support import ROOT, write_ledger

FACT = "Acme's payment terms are net-30."
FOUND = {"id": "e1", "run": "a", "agent": "scout", "kind": "tool_result", "text": FACT, "time": "2026-09-01T09:00Z"}
SAVED = FOUND | {"id": "e2", "kind": "memory_write", "key": "terms", "inputs": ["e1"], "time": "2026-09-01T09:01Z"}


def later(**fields):
    return {"id": "r1", "run": "b", "agent": "analyst", "time": "2026-09-22T09:00Z", **fields}


@pytest.fixture
def opened(tmp_path):
    cases = []
    yield lambda *records: cases.append(Case.open(write_ledger(tmp_path / "l.jsonl", *records).parent)) or cases[-1]
    cases[0].close()


@pytest.mark.parametrize(
    ("fields", "basis"),
    [
        ({"kind": "memory_read", "inputs": ["e2"]}, Basis.RECORDED),
        ({"inputs": ["a/e2"]}, Basis.RECORDED),
        ({"sources": ["e2"]}, Basis.RECORDED),
        ({"kind": "memory_read", "key": "terms"}, Basis.INFERRED),
        ({"kind": "memory_read", "text": FACT}, Basis.INFERRED),
        ({"kind": "tool_result", "tool": "search_memory", "text": f"1 hit. {FACT}"}, Basis.INFERRED),
        ({"text": f"Cash is tight, because {FACT}"}, Basis.INFERRED),
    ],
)
def test_a_recorded_read_or_matching_text_makes_an_edge(opened, fields, basis):
    case = opened(FOUND, SAVED, later(**fields))
    run = case.ledger.run("b")
    assert (list(run.inputs["r1"].values()), [event.run for event in run.upstream("r1")]) == ([basis], ["a", "a"])
    assert [(step.run, step.link) for step in case.impact("e1").affected] == [("a", Basis.RECORDED), ("b", basis)]


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Good morning."},
        {"text": FACT, "agent": "user"},
        {"text": FACT, "kind": "tool_result", "tool": "contracts"},
        {"text": FACT, "sources": ["contract.pdf"]},
        {"text": FACT, "time": "2026-08-01T09:00Z"},
        {"kind": "memory_read", "key": "address"},
        {"kind": "memory_read", "key": "terms", "text": "Acme's payment terms are net-90."},
        {"kind": "memory_read", "key": "terms", "time": "2026-08-01T09:00Z"},
        {"kind": "memory_read", "key": "terms", "status": "error"},
    ],
)
def test_a_memory_that_merely_exists_makes_none(opened, fields):
    case = opened(FOUND, SAVED, later(**fields))
    assert (case.ledger.run("b").inputs, [step.run for step in case.impact("e1").affected]) == ({"r1": {}}, ["a"])


def test_words_that_the_run_could_have_from_its_own_tool_are_not_the_memorys(opened):
    looked_up = later(kind="tool_result", tool="contracts", text='{"supplier": "Acme", "terms": "net-30"}')
    assert opened(FOUND, SAVED, looked_up, later(id="r2", text=FACT)).ledger.run("b").inputs["r2"].keys() == {"r1"}


@pytest.mark.parametrize("run", ["a", "b"])
def test_repeating_a_superseded_memory_is_stale_without_a_recorded_read(opened, run):
    old = later(id="old", run="a", agent="ops", kind="memory_write", text="The engineer on call is Priya Nair.")
    new = old | {"id": "new", "text": "The engineer on call is Tom Reyes.", "supersedes": "old"}
    case = opened(old, new, later(run=run, kind="output", text=old["text"]))
    assert [(f.kind, f.origin.event, f.at.event) for f in case.check().findings] == [(Fault.STALE_MEMORY, "new", "r1")]
    assert case.ledger.run(run).inputs["r1"]["old"] is Basis.INFERRED


def test_runs_that_number_their_events_alike_stay_apart(opened):
    run = opened(FOUND, SAVED, later(id="e1", text="Hello."), later(id="e2", kind="memory_read", key="terms"))
    assert run.ledger.run("b").inputs["e2"] == {"a/e2": Basis.INFERRED, "e1": Basis.ADJACENT}


def test_why_goes_back_through_memory_to_the_run_that_wrote_it(opened):
    case = opened(
        FOUND, SAVED, later(kind="memory_read", key="terms", text=FACT), later(id="r2", kind="output", text=FACT)
    )
    assert [step.ref.event for step in case.why(run="b", claim="net-30").path] == ["e1", "e2", "r1", "r2"]


def test_a_file_read_from_a_workspace_is_a_memory(opened, tmp_path):
    memory = "---\nname: {0}\nauthor: scout\nvalid_from: {1}\nsuperseded_by: {2}\n---\n{3}\n"
    (tmp_path / "old.md").write_text(memory.format("old", "2026-09-01", "new", FACT))
    (tmp_path / "new.md").write_text(memory.format("new", "2026-09-10", "null", FACT.replace("30", "60")))
    case = opened(
        later(kind="tool_call", tool="Read", text='{"file_path": "old.md"}'),
        later(id="r2", kind="tool_result", tool="Read", inputs=["r1"], text=FACT),
        later(id="r3", kind="output", inputs=["r2"], text=FACT),
    )
    assert [(f.kind, f.origin.event, f.at.event) for f in case.check().findings] == [
        (Fault.STALE_MEMORY, "new.md", "r3")
    ]


def test_a_chain_of_runs_borrows_a_bounded_past_and_impact_follows_all_of_it(opened):
    steps = [{"id": "r", "kind": "memory_read"}, {"id": "w", "kind": "memory_write", "inputs": ["r"]}]
    case = opened(*({"run": f"d{n}", "agent": "a", "key": "count"} | step for n in range(40) for step in steps))
    assert 4 <= len(case.ledger.run("d39").ordered) == len(case.ledger.run("d20").ordered) < 20
    gaps = {gap.run for gap in case.check().not_assessed if "too far back" in gap.reason}
    assert "d39" in gaps and "d2" not in gaps
    assert len(case.impact("w", run="d0").affected) == 2 * 39


def test_without_memory_no_other_run_is_opened(opened):
    records = [later(run=run, kind="tool_result", sources=["wikipedia"], inputs=[]) for run in "abc"]
    ledger, loaded = opened(*records).ledger, []
    events = ledger.events("b")
    assert (CrossRunResolver(ledger.parts, loaded.append).with_dependencies(events), loaded) == (events, [])


def test_the_samples_memory_reaches_two_later_runs():
    with Case.open(ROOT / "sample_ledgers" / "stale_memory.jsonl") as case:
        assert {step.run for step in case.impact("m4").affected} == {"supplier-review", "cash-plan", "credit-draw"}


@pytest.mark.parametrize(("runs", "warnings"), [(200, 0), (201, 1)])
def test_a_warning_says_when_too_many_runs_hold_memory_to_search_them(opened, runs, warnings):
    notes = opened(*(SAVED | {"run": f"r{n}"} for n in range(runs))).ledger.load_report.diagnostics
    assert sum("was not sought in other runs: 201 runs" in note.message for note in notes) == warnings

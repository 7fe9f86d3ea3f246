from headwater import Case
from tests.review.incidents import path_of
from tests.support import SUPPLIER, write_ledger


def chain(tmp_path, *texts):
    """Return a ledger in which each event, s0 to sN, read the one before."""
    records = [
        {"id": f"s{n}", "agent": f"agent{n % 2}", "text": text, "inputs": [f"s{n - 1}"] if n else []}
        for n, text in enumerate(texts)
    ]
    return write_ledger(tmp_path / "run.jsonl", *records)


def test_a_root_cause_leads_and_leaves_the_tools_fields_as_they_were():
    with Case.open(SUPPLIER) as case:
        before = case.why().as_json()
        case.name_root_cause("e8", reason="A guess.")
        after = case.why().as_json()
    assert (before.pop("headline"), before.pop("root_cause")) == (before["verdict"], None)
    assert after.pop("headline") == "Root cause: researcher at e8. A guess."
    root = after.pop("root_cause")
    assert (path_of(root), root["reaches_target"]) == (["e8", "e10", "e11"], True)
    assert "fingerprint" not in root
    assert after == before


def test_a_pinned_quote_is_the_statement_that_is_followed(tmp_path):
    stock, freight = "The warehouse holds 4,310 pallets.", "Freight to Oslo costs $7,150."
    with Case.open(chain(tmp_path, f"{stock} {freight}", f"{stock} {freight}", freight)) as case:
        case.name_root_cause("s0")
        case.pin("s0", "holds 4,310 pallets")
        root = case.why().root_cause
    assert [(step.ref.quote, step.carries) for step in root.path] == [
        ("holds 4,310 pallets", True),
        (stock, True),
        (freight, False),
    ]


def test_similar_words_with_other_figures_are_no_restatement(tmp_path):
    texts = [f"The viewport shows {share}% of the webpage." for share in (12, 47, 83)]
    with Case.open(chain(tmp_path, *texts)) as case:
        case.name_root_cause("s0")
        assert case.why().root_cause.repeats == ()


def test_a_root_cause_that_is_not_upstream_says_so(tmp_path):
    with Case.open(chain(tmp_path, "One.", "Two.", "Three.")) as case:
        case.name_root_cause("s2")
        root = case.why("s1").root_cause
    assert [step.ref.event for step in root.path] == ["s2"]
    assert root.reach.endswith("No link in the record leads to s1.")


def test_the_path_goes_through_a_pinned_event(tmp_path):
    records = [
        {"id": "a", "agent": "planner", "text": "Go.", "inputs": []},
        {"id": "b", "agent": "worker", "text": "Stuck.", "inputs": ["a"]},
        {"id": "c", "agent": "writer", "text": "Finished.", "inputs": ["a", "b"]},
    ]
    with Case.open(write_ledger(tmp_path / "run.jsonl", *records)) as case:
        case.name_root_cause("a")
        assert path_of(case.why().root_cause.as_json()) == ["a", "c"]
        case.pin("b")
        assert path_of(case.why().root_cause.as_json()) == ["a", "b", "c"]


def test_what_was_expected_serves_unless_another_is_given():
    with Case.open(SUPPLIER) as case:
        case.describe(expected="Approve.")
        assert [case.why(expected=text).expected for text in (None, "Reject.", "")] == ["Approve.", "Reject.", None]


def test_a_calls_result_is_shown_and_on_the_path(tmp_path):
    records = [
        {"id": "a", "agent": "coder", "kind": "tool_call", "tool": "edit", "text": "app.py", "inputs": []},
        {"id": "b", "agent": "coder", "kind": "tool_result", "tool": "edit", "text": "No match.", "inputs": ["a"]},
        {"id": "c", "agent": "coder", "text": "Finished.", "inputs": ["a", "b"]},
    ]
    with Case.open(write_ledger(tmp_path / "run.jsonl", *records)) as case:
        case.name_root_cause("a")
        root = case.why().root_cause
    assert (root.result.quote, path_of(root.as_json())) == ("No match.", ["a", "b", "c"])


def test_impact_starts_at_the_root_cause(cli):
    assert "Give --from" in cli("impact", SUPPLIER).err
    cli("note", SUPPLIER, "--root-cause", "e8")
    assert cli("impact", SUPPLIER, "--json").json == cli("impact", SUPPLIER, "--from", "e8", "--json").json


def test_a_root_cause_with_too_many_claims_to_follow_says_so_until_a_quote_is_pinned(tmp_path):
    page = "\n".join(f"Depot {n} holds {4000 + n} pallets." for n in range(120))
    last = page.splitlines()[-1]
    with Case.open(chain(tmp_path, page, last)) as case:
        before = case.why().not_assessed
        case.name_root_cause("s0")
        [gap] = case.why().not_assessed[len(before) :]
        case.pin("s0", last)
        pinned = case.why()
    assert ("first 100 claims" in gap.reason, gap.events) == (True, ("s0",))
    assert (pinned.not_assessed, [ref.quote for ref in pinned.root_cause.repeats]) == (before, [last])

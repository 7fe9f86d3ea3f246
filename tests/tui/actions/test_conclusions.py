import json
from pathlib import Path

from headwater import Case
from tests.tui.driving import WIDE, opened


async def test_conclusions_come_back_on_reopening(supplier):
    async with opened(supplier, case_file="case.json") as user:
        await user.submit("v", "seen in the contract")
        await user.press("u", "G", "enter", "k", "k")
        await user.submit("R", "the guess began here")
        await user.submit("a", "ask finance")
    with Case.open(supplier, case_file="case.json") as case:
        (ruling,), (root,), (note,) = case.conclusions.rulings, case.conclusions.root_causes, case.conclusions.notes
    assert (ruling.standing, ruling.cause, ruling.text) == ("confirmed", "reasoning", "seen in the contract")
    assert (root.event, note.event, note.text) == ("e8", "e8", "ask finance")
    async with opened(supplier, case_file="case.json") as user:
        assert "Your root cause: researcher at e8. the guess began here" in user.screen_text("#verdict")
        assert "Headwater's view: Proof · you confirmed it" in user.screen_text("#verdict")
        await user.press("C", "G", "enter")
        assert user.selected == "e8"
        await user.press("C", "G", "delete", "escape", "R", "escape", "R", "enter", "s", "enter")
        assert (user.model.root_cause.event, user.model.root_cause.text) == ("e8", "the guess began heres")
        await user.press("R", "j", "enter", "C")
        assert "ask finance" not in user.screen_text()
        assert "root cause" not in user.screen_text()


async def test_a_dismissed_finding_leaves_the_verdict_until_it_is_reopened(supplier):
    async with opened(supplier, size=WIDE) as user:
        finding = user.model.why.divergence
        await user.press("w")
        await user.submit("x", "")
        assert user.model.why.divergence != finding
        assert user.model.view.trail is None
        assert "dismissed authority-confusion" in user.screen_text("#findings")
        await user.press("x")
        assert user.model.why.divergence == finding


async def test_changed_evidence_is_flagged_until_it_is_accepted(supplier):
    with Case.open(supplier) as case:
        case.note("first look", "e8")
    Path(supplier).write_text(Path(supplier).read_text().replace("net-60", "net-90"))
    async with opened(supplier) as user:
        assert "evidence changed" in user.screen_text("#title")
        await user.press("C")
        assert "supplier.jsonl" in user.unwrapped_text("#head")
        await user.press("exclamation_mark")
        assert "evidence changed" not in user.screen_text("#title")


async def test_a_case_file_that_cannot_be_written_is_reported(supplier):
    async with opened(supplier, case_file=f"{supplier}/case.json") as user:
        await user.submit("a", "lost?")
        assert "Noted" not in user.last_message
        assert supplier in user.last_message


async def test_a_root_cause_leads_the_path_and_the_export(supplier):
    async with opened(supplier) as user:
        await user.press("g", "j", "w")
        await user.submit("R", "The brief never asked for sources.")
        await user.press("w")
        assert (user.trail[0], user.trail[-1]) == ("e2", "e11")
        assert "From your root cause to e11" in user.screen_text()
        await user.submit("e", "report.json")
    report = json.loads(Path("report.json").read_text())
    assert (report["root_cause"]["event"], report["target"]["event"]) == ("e2", "e11")


async def test_the_event_a_sentence_and_a_typed_quote_are_pinned(supplier):
    async with opened(supplier) as user:
        event = user.model.event
        await user.press("b")
        await user.submit("enter", "all of it")
        await user.press("b", "j", "j")
        await user.submit("enter", "")
        await user.press("b", "j")
        await user.submit("enter", "cash runwayy")
        assert "e10 does not say that" in user.screen_text()
        await user.press("backspace", "enter", "enter")
        whole, sentence, typed = user.model.conclusions.pins
        assert user.model.entries_on("e10") == [whole, sentence, typed]
    assert (whole.quote, whole.text, typed.quote) == ("", "all of it", "cash runway")
    assert event.text.startswith(sentence.quote)
    assert sentence.quote

from pathlib import Path

from tests.support import write_ledger
from tests.tui.driving import WIDE, opened


async def test_it_opens_on_the_finding_with_the_lost_hedge_marked(supplier):
    async with opened(supplier) as user:
        assert user.selected == "e10"
        assert user.model.why.verdict[:30] in user.unwrapped_text("#verdict")
        assert "▲ e10 analyst" in user.screen_text("#timeline")
        assert "Before e8 researcher │ After e10 analyst" in user.unwrapped_text("#detail")
        highlight_quote = {part.text for strip in user.strips() for part in strip if part.style.reverse}
        assert any("probably" in words for words in highlight_quote)


async def test_a_change_of_size_keeps_the_selection_in_sight(supplier):
    async with opened(supplier) as user:
        for size in (WIDE, (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.settle()
            assert "▲ e10" in user.screen_text("#timeline")
            assert ("manager → researcher" in user.screen_text()) == (size == WIDE)


async def test_keys_and_the_mouse_move_and_the_tree_keeps_in_step(supplier):
    async with opened(supplier, size=WIDE) as user:
        for key, expected in (("g", "e1"), ("j", "e2"), ("down", "e3"), ("G", "e11"), ("k", "e10"), ("up", "e9")):
            await user.press(key)
            assert user.selected == expected
            assert f" {expected} " in next(row for row in user.screen_text("#tree").splitlines() if "▌" in row)
        await user.press("4", "left")
        assert user.selected == "e3"
        await user.press("left")
        assert " e9 " not in user.screen_text("#tree")
        await user.press("right")
        assert " e9 " in user.screen_text("#tree")
        await user.click("09:00:24")
        assert user.selected == "e6"
        await user.click("e4 researcher", after="Read ")
        assert user.selected == "e4"


async def test_what_only_the_walk_upstream_did_not_assess_is_listed_too(cli):
    prose = f"The clerk swept{' ' * 100_000}the yard."
    steps = [{"id": f"e{n}", "agent": "clerk", "text": f"Day {n}. {prose}"} for n in range(32)]
    ledger = write_ledger(Path("long.jsonl"), *steps)
    reasons = [gap["reason"] for gap in cli("why", ledger, "--json").json["not_assessed"]]
    assert "searched for leads" in reasons[-1]
    async with opened(ledger) as user:
        assert [gap.reason for gap in user.model.not_assessed] == reasons
        await user.press("s")
        assert "not assessed  only the first and the last 250,000" in user.screen_text()

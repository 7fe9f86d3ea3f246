from tests.support import write_ledger
from tests.tui.coding_session import coding_session
from tests.tui.driving import opened


async def test_a_run_with_no_proof_opens_on_the_overview_whose_rows_lead_to_events(snapshot):
    async with opened(coding_session()) as user:
        assert user.screen_text("#overview") == snapshot
        await user.click("Bash  make")
        await user.press("enter")
        assert (user.model.view.pane, user.selected) == ("timeline", "r12")
        await user.press("escape")
        assert user.model.view.pane == "overview"

        await user.click("Files")
        await user.press("enter", *"j" * 12)
        assert user.selected == "c24"
        await user.press("left")
        assert "part24" not in user.screen_text("#overview")


async def test_a_proven_run_opens_on_its_finding_and_the_overview_ends_a_replay(supplier):
    async with opened(supplier) as user:
        assert (user.model.view.pane, user.selected) == ("timeline", "e10")
        await user.press("comma", "0")
        assert user.model.view.replay_rank is None
        assert "Tokens not recorded" in user.unwrapped_text("#overview")


async def test_an_agent_s_tasks_past_the_limit_are_counted(tmp_path):
    tasks = ({"agent": "lead", "kind": "task", "to": "clerk", "text": f"File form {n}."} for n in range(205))
    async with opened(write_ledger(tmp_path / "many.jsonl", *tasks), size=(120, 30)) as user:
        await user.press("0")
        await user.click("Agents")
        await user.press("enter", "G")
        assert "clerk and 5 more tasks" in user.unwrapped_text()

import json
import threading
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import write_ledger
from tests.tui.driving import SAMPLES, opened, supplier_records


async def grow(user, ledger, *records):
    with ledger.open("a") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)
    await reread(user)


async def reread(user):
    user.app.screen_stack[1].poll()
    await user.settle()


async def test_the_selection_and_the_filter_stay_as_the_ledger_grows():
    records = supplier_records()
    ledger = write_ledger(Path("live.jsonl"), *records[:8])
    async with opened(ledger, follow=True) as user:
        await user.submit("f", "agent:compliance")
        await user.press("g")
        assert (user.selected, user.model.why.divergence) == ("e5", None)
        await grow(user, ledger, *records[8:])
        assert (user.selected, user.model.why.divergence.at.event) == ("e5", "e10")
        assert "3 shown" in user.screen_text("#timeline")
        await user.press("escape")
        assert user.model.view.query == ""


async def test_a_divergence_that_appears_is_selected_unless_the_user_has_moved():
    records = supplier_records()
    ledger = write_ledger(Path("live.jsonl"), *records[:8])
    async with opened(ledger, follow=True) as user:
        await grow(user, ledger, *records[8:])
        assert user.selected == "e10"
        await user.press("k")
        await grow(user, ledger, records[-1] | {"id": "e12"})
        assert user.selected == "e9"


async def test_the_end_is_followed_and_a_new_run_is_listed():
    records = supplier_records()
    ledger = write_ledger(Path("live.jsonl"), *records[:5])
    async with opened(ledger, follow=True) as user:
        await user.press("G")
        await grow(user, ledger, *records[5:9], {"run": "later", "agent": "clerk", "text": "Good morning."})
        assert user.selected == "e9"
        await user.press("r")
        assert "later" in user.screen_text("#runs")


async def test_a_ledger_that_is_emptied_or_cut_does_not_end_the_review():
    records = supplier_records()
    ledger = write_ledger(Path("live.jsonl"), *records)
    async with opened(ledger, follow=True) as user:
        await user.press("w")
        await reread(user)
        write_ledger(ledger)
        await reread(user)
        assert "live.jsonl" in user.last_message
        assert user.selected == "e10"
        await grow(user, ledger, *records[:3])
        assert (user.selected, user.model.view.trail) == ("e3", None)


async def test_a_selection_that_was_not_moved_keeps_to_the_verdict():
    records = [json.loads(line) for line in (SAMPLES / "deleted_bucket.jsonl").read_text().splitlines()]
    ledger = write_ledger(Path("live.jsonl"), *records[:6])
    async with opened(ledger, follow=True) as user:
        for start, end in pairwise((6, 20, 28, 42)):
            await grow(user, ledger, *records[start:end])
            assert user.selected == user.model.results.initial_selection[1].event
        assert user.selected == "e29"


@pytest.mark.parametrize("runs", [["monday"], ["monday", "tuesday"]])
async def test_a_rotated_ledger_leaves_the_run_that_is_gone(runs):
    ledger = write_ledger(Path("live.jsonl"), *supplier_records(), {"run": "old", "agent": "clerk", "text": "Bye."})
    async with opened(ledger, follow=True) as user:
        write_ledger(ledger, *({"run": run, "agent": "clerk", "text": "Good morning."} for run in runs))
        await reread(user)
        assert "norvane is no longer" in user.last_message
        assert "monday" in user.screen_text("#runs" if runs[1:] else "#title")
        assert "analyst" not in user.screen_text()


async def test_runs_are_listed_worst_first_and_the_worst_is_opened():
    quiet = {"run": "calm", "agent": "clerk", "text": "Good morning."}
    async with opened(write_ledger(Path("two.jsonl"), quiet, *supplier_records())) as user:
        assert user.model.run.id == "norvane"
        assert "esc all 2 runs" in user.screen_text("#hints")
        await user.press("w")
        assert "esc back" in user.screen_text("#hints")
        await user.press("r")
        assert user.screen_text("#runs").index("norvane") < user.screen_text("#runs").index("calm")
        await user.submit("slash", "clerk")
        await user.press("enter")
        assert user.model.run.id == "calm"


@pytest.mark.parametrize("slow_step", ["_read", "refreshed_results", "check_runs"])
async def test_the_title_says_that_an_update_is_under_way(monkeypatch, slow_step):
    records = supplier_records()
    ledger = write_ledger(Path("live.jsonl"), *records[:8], {"run": "other", "agent": "clerk", "text": "Hello."})
    async with opened(ledger, follow=True, run="norvane") as user:
        assert "following" in user.screen_text("#title")
        may_go_on, step = threading.Event(), getattr(user.app.session, slow_step)
        monkeypatch.setattr(user.app.session, slow_step, lambda *given: may_go_on.wait(60) and step(*given))
        with ledger.open("a") as stream:
            stream.writelines(json.dumps(record) + "\n" for record in records[8:])
        await user.until(lambda: "updating…" in user.screen_text("#title"))
        may_go_on.set()
        await user.until(lambda: "following" in user.screen_text("#title"))
        await user.settle()
        assert "11 events" in user.screen_text("#title")

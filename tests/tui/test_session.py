import time
from contextlib import asynccontextmanager, closing
from pathlib import Path
from threading import Event

from textual import events

from headwater.graph.errors import HeadwaterError
from headwater.review import preview
from headwater.review.case import Case
from headwater.review.preview import LARGE_BYTES, preview_events
from headwater.tui import queries
from headwater.tui.options import LaunchOptions
from headwater.tui.screens.review import ReviewScreen
from headwater.tui.session import ReviewSession
from headwater.tui.workers.process import WorkerProcess
from tests.support import FIXTURES, SUPPLIER, write_ledger
from tests.tui.driving import RecordingApp, User, opened


async def test_the_first_events_and_the_progress_show_while_indexing_goes_on(supplier, monkeypatch):
    indexed, really_open = Event(), Case.open

    def slowly(*paths, progress, **options):
        progress("Indexing", 1, 4)
        indexed.wait()
        return really_open(*paths, **options)

    monkeypatch.setattr(preview, "LARGE_BYTES", 1)
    monkeypatch.setattr(Case, "open", slowly)
    with closing(ReviewSession(LaunchOptions(paths=[supplier]))) as session:
        async with RecordingApp(session).run_test() as pilot:
            user = User(pilot)
            await user.until(
                lambda: "25%" in user.screen_text() and "Prepare a supplier risk summary" in user.screen_text()
            )
            indexed.set()
            await user.settle()
            assert user.selected == "e10"


async def test_following_waits_for_the_first_event():
    Path("live.jsonl").touch()
    with closing(ReviewSession(LaunchOptions(paths=["live.jsonl"], follow=True))) as session:
        async with RecordingApp(session).run_test() as pilot:
            user = User(pilot)
            await user.until(lambda: "Waiting for the first event" in user.screen_text())
            Path("whole.jsonl").write_bytes(SUPPLIER.read_bytes())
            Path("whole.jsonl").replace("live.jsonl")
            await user.settle()
            assert user.selected == "e10"


async def test_what_cannot_be_opened_is_left_for_the_command_line_to_say():
    with closing(ReviewSession(LaunchOptions(paths=["absent.jsonl"]))) as session:
        error = await RecordingApp(session).run_async(headless=True)
    assert isinstance(error, HeadwaterError)
    assert "absent.jsonl" in str(error)


async def test_the_terminal_says_whether_it_is_light(supplier, monkeypatch):
    monkeypatch.setenv("COLORFGBG", "0;15")
    async with opened(supplier) as user:
        assert not user.app.current_theme.dark
        await user.press("t")
        assert user.app.current_theme.dark


@asynccontextmanager
async def still_analysing(ledger, monkeypatch):
    """Gives the user, and what lets the analysis end."""
    analysed, really_call = Event(), WorkerProcess.call
    monkeypatch.setattr(WorkerProcess, "call", lambda *given: analysed.wait() and really_call(*given))
    with closing(ReviewSession(LaunchOptions(paths=[ledger]))) as session:
        async with RecordingApp(session).run_test() as pilot:
            user = User(pilot)
            await user.until(lambda: "Following the claims" in user.screen_text())
            yield user, analysed.set


async def test_why_before_the_verdict_shows_the_path_of_the_run(supplier, monkeypatch):
    async with still_analysing(supplier, monkeypatch) as (user, finish):
        await user.pilot.press("w")
        finish()
        await user.settle()
        assert (user.trail, user.selected) == (["e8", "e10", "e11"], "e10")


async def test_going_back_drops_a_question_that_is_still_unanswered(supplier, monkeypatch):
    async with still_analysing(supplier, monkeypatch) as (user, finish):
        await user.pilot.press("h")
        await user.until(lambda: "esc cancel" in user.screen_text("#hints"))
        await user.pilot.press("escape")
        finish()
        await user.settle()
        assert user.selected == "e10"
        assert "cancel" not in user.screen_text("#hints")


async def test_a_key_that_comes_as_a_run_opens_goes_to_its_review(supplier):
    class EarlyKeyApp(RecordingApp):
        def push_screen(self, screen, *more):
            if isinstance(screen, ReviewScreen):
                self.post_message(events.Key("l", "l"))
            return super().push_screen(screen, *more)

    with closing(ReviewSession(LaunchOptions(paths=[supplier]))) as session:
        async with EarlyKeyApp(session).run_test() as pilot:
            user = User(pilot)
            await user.until(lambda: "became events" in user.screen_text())
            await user.press("escape")
            assert user.selected == "e10"


def test_only_a_large_ledger_is_previewed(tmp_path):
    records = ({"id": f"e{n}", "agent": "clerk", "text": "word " * 200} for n in range(LARGE_BYTES // 1000))
    assert [event.id for event in preview_events(write_ledger(tmp_path / "large.jsonl", *records))[:2]] == ["e0", "e1"]
    assert preview_events(SUPPLIER) == []


def test_a_large_folder_in_another_format_is_previewed_from_its_first_log(tmp_path):
    export = (FIXTURES / "frameworks/otel_genai/incident.otlp.jsonl").read_bytes()
    for number in range(LARGE_BYTES // len(export) + 1):
        (tmp_path / f"{number}.jsonl").write_bytes(export)
    assert "user" in {event.agent for event in preview_events(tmp_path)}


def half_done(context, _run):
    context.report_progress("Analysing", 1, 2)
    time.sleep(600)


async def test_the_verdict_shows_how_far_the_analysis_is(supplier, monkeypatch):
    monkeypatch.setattr(queries, "run_results", half_done)
    with closing(ReviewSession(LaunchOptions(paths=[supplier]))) as session:
        async with RecordingApp(session).run_test() as pilot:
            user = User(pilot)
            await user.until(lambda: "50%" in user.screen_text())
            assert "Analysing" in user.screen_text("#verdict")


def results_without_loading(context, run):
    context.case.ledger.run = None
    return queries.run_results(context, run), queries.overview(context, run)


def test_a_run_that_was_opened_before_is_not_loaded_for_its_verdict(supplier):
    with closing(ReviewSession(LaunchOptions(paths=[supplier]))) as session:
        first = [session.analyser.ask(query, "norvane").result() for query in (queries.run_results, queries.overview)]
    with closing(ReviewSession(LaunchOptions(paths=[supplier]))) as session:
        assert list(session.analyser.ask(results_without_loading, "norvane").result()) == first

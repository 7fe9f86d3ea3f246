from datetime import datetime

import pytest

from headwater.graph.errors import HeadwaterError
from headwater.graph.findings import Fault, Severity
from headwater.graph.protocol.compliance import Escalation
from headwater.review.case import Case
from tests.support import write_ledger

LABELS = {
    "en": ("Write-ahead log", "Time: ", "Task: ", "Action: ", "Decision: ", "Impact: ", "Lesson: "),
    "hans": ("WAL 记录", "时间：", "任务：", "行动：", "决策：", "影响：", "教训："),
    "hant": ("WAL 記錄", "時間：", "任務：", "行動：", "決策：", "影響：", "教訓："),
}
HEADERS = {
    "en": "| Agent | Time | Signed |",
    "hans": "| 代理 | 确认时间 | 签署 |",
    "hant": "| Agent | 確認時間 | 簽署 |",
}
NOW = datetime.fromisoformat("2026-04-05T23:00Z")


def job(hour, steps="sa", agent="main", zone="Z"):
    """A run of one task. In `steps`, s is a memory search and a is an action."""
    calls = [{"agent": agent, "kind": "tool_call", "tool": "memory_search" if s == "s" else "deploy"} for s in steps]
    records = [{"agent": "user", "kind": "task", "to": agent}, *calls, {"agent": agent, "kind": "output"}]
    return [
        record
        | {"run": f"r{hour}", "id": f"e{hour}-{n}", "time": f"2026-04-05T{hour:02}:{2 * n:02}{zone}", "text": "Go."}
        for n, record in enumerate(records)
    ]


@pytest.fixture
def team(tmp_path):
    def put(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    def build(*jobs, wal=(), l1=(), language="en", signed=True, files=None):
        title, time, *labels = LABELS[language]
        rest = "".join(f"**{label.strip()}** x\n" for label in labels)
        put("SESSION-STATE.md", "".join(f"## {title}\n**{time.strip()}** 2026-04-05 {at}\n{rest}" for at in wal))
        put("memory-l1-daily/2026-04-05.md", "".join(f"## {at} - Work\n**參與者：** CEO + Agent\n" for at in l1))
        if signed:
            put("c.md", f"{HEADERS[language]}\n|-|-|-|\n| main | 2026-04-05 00:01 | ✅ |\n| trader | 待確認 | ⏳ |\n")
        for name, text in (files or {}).items():
            put(name, text)
        if jobs:
            write_ledger(tmp_path / "ledger.jsonl", *(record for job in jobs for record in job))
        cases.append(Case.open(tmp_path))
        return cases[-1]

    cases = []
    yield build
    for case in cases:
        case.close()


def rates(standing):
    return [(rate.kept, rate.occasions) for rate in standing.rates]


def breaches(case):
    return [finding for finding in case.check().findings if finding.kind is Fault.PROTOCOL_BREACH]


@pytest.mark.parametrize("language", LABELS)
def test_a_team_that_keeps_the_protocol(team, language):
    case = team(job(9), job(13), wal=["09:01", "13:00"], l1=["09:10", "13:00"], language=language)
    review = case.protocol()
    main, trader = review.standings
    assert (rates(main), main.escalation, main.incomplete_notes) == ([(2, 2)] * 3, Escalation.NONE, ())
    assert (main.signed, trader.signed, review.breached, breaches(case)) == (True, False, False, [])
    assert all(rate.not_assessed for rate in trader.rates)


def test_a_note_after_the_first_action_is_not_ahead(team):
    case = team(job(9), wal=["09:05"], l1=["09:10"])
    assert rates(case.protocol().standings[0]) == [(1, 1), (0, 1), (1, 1)]
    assert [(finding.at.event, finding.severity) for finding in breaches(case)] == [("e9-0", Severity.LOW)]


def test_a_note_by_another_agent_does_not_count(team):
    case = team(job(9), wal=["09:01\n**Agent:** trader"], l1=["09:10"])
    assert rates(case.protocol().standings[0])[1] == (0, 1)


def test_eighty_percent_is_a_warning_and_no_trip(team):
    main = team(job(9, "sa" * 4 + "a"), wal=["09:01"], l1=["09:30"]).protocol().standings[0]
    assert (main.rates[0].rate, main.trips, main.escalation) == (0.8, (), Escalation.WARN)


def test_a_low_rate_trips_the_breaker_and_work_goes_on(team):
    case = team(job(9, "sa" * 3 + "aaa"), wal=["09:01"], l1=["09:30"])
    main = case.protocol().standings[0]
    assert [(trip.at.id, trip.steps_after, trip.next_step.id) for trip in main.trips] == [("e9-8", 2, "e9-9")]
    assert main.escalation is Escalation.HALT
    assert [(finding.severity, finding.reached) for finding in breaches(case)] == [(Severity.MEDIUM, ("e9-8", "e9-9"))]


def test_five_misses_in_a_row_trip_it_at_a_good_rate(team):
    jobs = job(9, "sa" * 12), job(11, "sa" * 12), job(13, "a" * 5)[:-1]
    (trip,) = team(*jobs, wal=["09:00", "11:00", "13:00"], l1=["09:55", "11:55", "13:55"]).protocol().standings[0].trips
    assert (trip.reason, trip.steps_after) == ("it was missed 5 times in a row", 0)


@pytest.mark.parametrize("count", ["- Recurrence-Count: {}", "**Recurrence-Count**: {}", "**Recurrence-Count：** {}"])
def test_a_third_recurrence_is_promoted(team, count):
    errors = f"## [ERR-1] twice\n{count.format(2)}\n## [ERR-2] thrice\n{count.format(3)}\n- Last-Seen: 2026-04-04\n"
    case = team(job(9), wal=["09:01"], l1=["09:10"], files={".learnings/ERRORS.md": errors})
    everyone = case.protocol().standings[-1]
    assert [(found.title, found.count) for found in everyone.recurrences] == [("[ERR-2] thrice", 3)]
    assert (everyone.agent, everyone.escalation, everyone.trips[0].steps_after) == (None, Escalation.PROMOTE, 2)
    assert len(breaches(case)) == 1


def test_a_team_that_never_adopted_it_is_not_in_breach(team):
    files = {"SESSION-STATE.md": "## Now\nDeploying.", ".learnings/ERRORS.md": "## [ERR-1] x\n- Recurrence-Count: 4"}
    case = team(job(9, "a" * 6), signed=False, files=files)
    assert (breaches(case), case.protocol().adopted) == ([], False)


def test_the_certificate_binds_only_those_it_lists(team):
    assert breaches(team(job(9, "a" * 6, agent="outsider"))) == []


def test_work_from_before_the_protocol_is_left_out_and_counted(team):
    early = [record | {"time": record["time"].replace("04-05", "03-01")} for record in job(8, "aaaaaa")]
    case = team(early, job(9), wal=["09:01"], l1=["09:10"])
    assert (case.protocol().events_before, case.protocol().breached, breaches(case)) == (8, False, [])


def test_notes_are_read_in_the_ledgers_zone(team):
    case = team(job(9, zone="+08:00"), wal=["09:01"], l1=["09:10"])
    assert rates(case.protocol().standings[0]) == [(1, 1)] * 3


def test_notes_in_an_unknown_zone_accuse_nobody(team, tmp_path_factory):
    case = team(job(1), wal=["09:01"], l1=["09:10"])
    assert ("utc_offset" in case.protocol().standings[0].rates[1].not_assessed, breaches(case)) == (True, [])
    policy = tmp_path_factory.mktemp("policy") / "p.toml"
    policy.write_text("utc_offset = 8")
    assert rates(case.protocol(policy=policy).standings[0]) == [(1, 1)] * 3


def test_the_workspaces_own_policy_applies(team):
    policy = '[protocol]\nsearch_tools = ["deploy"]\ntarget = 0.5'
    review = team(job(9, "as"), wal=["09:01"], l1=["09:10"], files={"protocol.toml": policy}).protocol()
    assert (review.policy.target, rates(review.standings[0])[0]) == (0.5, (1, 1))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("min_rate = 80", "from 0 to 1"),
        ("max_miss = 1", "no setting"),
        ("max_misses = 1.5", "whole"),
        ("[", "not TOML"),
    ],
)
def test_a_bad_policy_is_refused(team, tmp_path_factory, text, complaint):
    policy = tmp_path_factory.mktemp("policy") / "p.toml"
    policy.write_text(text)
    with pytest.raises(HeadwaterError, match=complaint):
        team().protocol(policy=policy)


def test_notes_in_a_ledger_without_a_clock(tmp_path):
    note = {"agent": "main", "kind": "memory_write", "key": "SESSION-STATE.md", "text": " x\n".join(LABELS["hans"])}
    entry = {"agent": "main", "kind": "memory_write", "key": "memory-l1-daily/2026-04-05.md", "text": "## 09:10 - x"}
    first, second = ([{k: v for k, v in r.items() if k not in ("time", "run")} for r in job(h)] for h in (9, 10))
    with Case.open(write_ledger(tmp_path / "a.jsonl", first[0], note, *first[1:], entry, *second)) as case:
        assert rates(case.protocol().standings[0]) == [(2, 2), (1, 2), (1, 2)]


@pytest.mark.parametrize("time", ["0001-01-01T00:00Z", "9999-12-31T23:59Z"])
def test_a_placeholder_time_is_no_time(team, time):
    case = team([record | {"time": time} for record in job(9)], wal=["09:01"], l1=["09:10"])
    assert (rates(case.protocol().standings[0]), breaches(case)) == ([(1, 1), (0, 0), (0, 0)], [])


SHELVES = {
    "memory-l2-events/a.md": "## A\n**時間：** 2026-04-03 10:00",
    "memory-l3-longterm/a.md": "## A\nTime: 2026-03-20",
    ".learnings/ERRORS.md": "## [ERR-1] a\n**Logged**: 2026-04-04T10:00:00Z",
}


def failing(case, now):
    return [check.location for check in case.protocol(now=now).heartbeat.checks if not check.ok]


def test_the_heartbeat_names_what_is_missing_or_old(team):
    assert failing(team(wal=["09:01"], l1=["09:10"]), NOW) == ["memory-l2-events", "memory-l3-longterm", ".learnings"]
    case = team(wal=["09:01"], l1=["09:10"], files=SHELVES)
    assert case.protocol(now=NOW).heartbeat.status == "HEARTBEAT_OK"
    assert failing(case, NOW.replace(day=7)) == ["memory-l1-daily", "SESSION-STATE.md"]


def test_undated_files_are_as_fresh_as_their_last_change(team):
    names = [*SHELVES, "SESSION-STATE.md", f"memory-l1-daily/{datetime.now():%Y-%m-%d}.md"]
    case = team(files=dict.fromkeys(names, "Something."))
    assert len(failing(case, datetime(2100, 1, 1))) == 5
    assert set(failing(case, None)) <= {"memory-l1-daily"}  # Midnight may pass during the test.

import os
import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.events import Kind
from headwater.loaders.dialects.workspace.entries import find_time
from headwater.review.case import Case
from tests.support import PUBLIC, needs_public_data


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_text(text, encoding="utf-8")
    return folder


def commit(folder, time, files, author="planner"):
    git = ["git", "-C", write(folder, files), "-c", f"user.name={author}", "-c", "user.email=a@example.com"]
    environment = os.environ | {"GIT_AUTHOR_DATE": time, "GIT_CONFIG_GLOBAL": os.devnull}
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Update"]):
        subprocess.run([*git, *command], check=True, env=environment)


def events(*paths, **options):
    with Case.open(*paths, **options) as case:
        return {event.id: event for event in case.events()}


def state(folder, time):
    with Case.open(folder) as case:
        return case.at(datetime.fromisoformat(time))


def memory(name, text, **more):
    said = {"name": name, "abstract": text, "type": "fact", "author": "scout", "superseded_by": "null"} | more
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in said.items()) + "---\n"


@pytest.mark.parametrize(
    ("text", "time", "local"),
    [
        ("2026-03-07T10:11:19-06:00", "2026-03-07T10:11:19-06:00", False),
        ("2026-03-07T10:11:19.250Z", "2026-03-07T10:11:19+00:00", False),
        ("2026-03-07 09:00+08:00", "2026-03-07T09:00:00+08:00", False),
        ("2026-03-07 9:05 (UTC+8)", "2026-03-07T09:05:00+08:00", False),
        ("2026-03-07 09:00-10:30", "2026-03-07T09:00:00+00:00", True),
        ("2026/3/7 2:30 PM", "2026-03-07T14:30:00+00:00", True),
        ("2026年3月7日 14：30", "2026-03-07T14:30:00+00:00", True),
    ],
)
def test_times_as_agents_write_them(text, time, local):
    assert (find_time(text).time.isoformat(), find_time(text).local) == (time, local)


@pytest.mark.parametrize(
    "text", ["YYYY-MM-DD HH:MM", "2026-13-45", "2026-03-07 25:61", "2026-03-07 24:00 PM", "0001-01-01", "待確認"]
)
def test_what_is_no_time(text):
    assert find_time(text) is None


def test_a_learning_keeps_its_subsections_and_its_line(tmp_path):
    text = (
        "# Errors\n\n## [ERR-1] disk\n**Logged**: 2026-03-07T10:00:00Z\n### Error\n```\n## not a heading\n```\n\n---\n"
    )
    (event,) = events(write(tmp_path, {".learnings/ERRORS.md": "\ufeff" + text.replace("\n", "\r\n")})).values()
    assert (event.id, event.kind, event.place.line) == (".learnings/ERRORS.md#ERR-1", Kind.MEMORY_WRITE, 3)
    assert event.time == datetime(2026, 3, 7, 10, tzinfo=UTC)
    assert event.text.endswith("## not a heading\n```")


@pytest.mark.parametrize("between", ["\n", "\n## WAL 記錄\n", "\n### 第二項\n"])
def test_each_write_ahead_note_is_an_event(tmp_path, between):
    note = "**時間：** 2026-04-05 {}\n**任務：** 上架\n"
    text = "## WAL 記錄\n" + note.format("07:01") + between + note.format("08:30")
    found = events(write(tmp_path, {"SESSION-STATE.md": text}))
    assert [f"{event.time:%H:%M}" for event in found.values()] == ["07:01", "08:30"]


def test_a_daily_entry_takes_its_day_from_the_file(tmp_path):
    (event,) = events(write(tmp_path, {"memory-l1-daily/2026-04-05.md": "# 记录\n## 09:30 - 报价\n谈妥。"})).values()
    assert event.time == datetime(2026, 4, 5, 9, 30, tzinfo=UTC)


def test_each_workspace_is_a_run_and_other_markdown_is_skipped(tmp_path):
    files = {"a/findings.md": "One.", "b/memory-l3-longterm/x.md": "Two.", "a/README.md": "# Hello\nWorld."}
    with Case.open(write(tmp_path, files)) as case:
        assert sorted(case.run_ids) == ["a", "b"]
        assert list(case.check().skipped_files) == [str(tmp_path / "a/README.md")]


def test_agent_memory_supersedes_and_invalidates(tmp_path):
    files = {
        "fact/old.md": memory("old", "Terms are net-30.", valid_from="2026-09-01T09:00:00Z", superseded_by="new"),
        "fact/new.md": memory("new", "`Terms` are net-60.", valid_from="2026-09-10T09:00:00Z", provenance="[a.txt]"),
        "fact/gone.md": memory(
            "gone", "Ships Monday.", created="2026-09-01", status="invalid", invalid_at="2026-09-08"
        ),
    }
    new = events(write(tmp_path, files))["new.md"]
    assert (new.agent, new.supersedes) == ("scout", "old.md")
    assert {entry.value for entry in state(tmp_path, "2026-09-05").memory} == {"Terms are net-30.", "Ships Monday."}
    assert [entry.value for entry in state(tmp_path, "2026-09-11").memory] == ["`Terms` are net-60."]


def test_an_okf_concept_deprecated_at_no_known_time_is_in_doubt(tmp_path):
    text = (
        "---\ntype: Decision\ngenerated: { by: agent/a, at: 2026-08-27T12:00:00Z }\nstatus: deprecated\n---\nUse RSA."
    )
    found = state(write(tmp_path, {"decisions/keys.md": text}), "2026-09-01")
    assert (found.memory, [(entry.event.agent, entry.value) for entry in found.undated]) == (
        (),
        [("agent/a", "Use RSA.")],
    )


def test_git_history_gives_every_version_and_deleted_files(tmp_path):
    plan = "# Plan\n### Phase 1: Look\n- **Status:** {}\n### Phase 2: Buy\n- **Status:** pending\n"
    commit(
        tmp_path, "2026-09-01T09:00:00Z", {"task_plan.md": plan.format("pending"), "findings.md": "## Terms\nNet-30."}
    )
    commit(
        tmp_path, "2026-09-03T09:00:00Z", {"task_plan.md": plan.format("complete"), "findings.md": "## Terms\nNet-60."}
    )
    commit(tmp_path, "2026-09-05T09:00:00Z", {"task_plan.md": None}, author="sweeper")
    first, second, last = (state(tmp_path, f"2026-09-0{day}") for day in (2, 4, 6))
    assert [entry.value for found in (first, second) for entry in found.memory] == [
        "## Terms\nNet-30.",
        "## Terms\nNet-60.",
    ]
    assert [[task.value for task in found.tasks] for found in (first, second, last)] == [
        ["pending", "pending"],
        ["complete", "pending"],
        [],
    ]
    assert [entry.value for entry in second.configuration] == [["Phase 1: Look", "Phase 2: Buy"]]
    ended = events(tmp_path)["task_plan.md#phase-2@2"]
    assert (ended.agent, ended.status, len(ended.place.commit)) == ("sweeper", "deleted", 40)
    assert "findings.md#terms@2" not in events(tmp_path, rev="HEAD~2")


def test_a_converted_history_gives_the_same_state(tmp_path, cli):
    commit(tmp_path / "w", "2026-09-01T09:00:00Z", {"findings.md": "## Terms\nNet-30.\n## Fee\n2%."})
    commit(tmp_path / "w", "2026-09-02T09:00:00Z", {"findings.md": "## Terms\nNet-60."})
    cli("convert", tmp_path / "w", "-o", tmp_path / "w.jsonl")
    assert [entry.value for entry in state(tmp_path / "w.jsonl", "2026-09-03").memory] == ["## Terms\nNet-60."]


def test_an_uncommitted_edit_is_a_version_without_a_time(tmp_path):
    commit(tmp_path, "2026-09-01T09:00:00Z", {"findings.md": "Net-30."})
    found = events(write(tmp_path, {"findings.md": "Net-60."})).values()
    assert [(event.text, event.time is None) for event in found] == [("Net-30.", False), ("Net-60.", True)]


def test_a_repository_whose_plans_are_all_deleted_opens_by_format(tmp_path):
    commit(tmp_path, "2026-09-01T09:00:00Z", {"findings.md": "Net-30.", "README.md": "Hello."})
    commit(tmp_path, "2026-09-02T09:00:00Z", {"findings.md": None})
    assert list(events(tmp_path, format="workspace")) == ["findings.md#top", "findings.md#top@2"]


def test_a_folder_says_that_it_has_no_history(tmp_path):
    found = state(
        write(tmp_path, {"findings.md": "Net-30.", "progress.md": "## 2026-09-02\nCalled."}), "2026-09-02T12:00"
    )
    assert (len(found.memory), len(found.undated)) == (0, 2)
    assert any("No history" in gap for gap in found.not_recorded)


def test_a_table_of_ticks_is_no_certificate(tmp_path):
    files = {"progress.md": "| Agent | Time | Status |\n|---|---|---|\n| scout | 2026-04-05 07:01 | ✅ |"}
    assert [event.kind for event in events(write(tmp_path, files)).values()] == [Kind.MEMORY_WRITE]


@pytest.mark.parametrize(("name", "title"), [("CERT.md", "Team"), ("team.md", "承諾書"), ("team.md", "Our pledge")])
def test_other_names_for_a_certificate(tmp_path, name, title):
    files = {name: f"# {title}\n| Agent | Time | Status |\n|---|---|---|\n| scout | 2026-04-05 07:01 | ✅ |"}
    assert [(event.subject, event.value) for event in events(write(tmp_path, files)).values()] == [("scout", "signed")]


def test_a_broken_policy_is_a_diagnostic(tmp_path):
    with Case.open(write(tmp_path, {"protocol.toml": "[protocol", "findings.md": "Net-30."})) as case:
        assert [note.place.path for note in case.check().diagnostics] == [str(tmp_path / "protocol.toml")]


PIECES = [
    "---",
    "# ",
    "## 09:30",
    "## WAL",
    "### Phase 1",
    "**時間：** 2026-04-05 07:01",
    "```",
    "<!--",
    "type: [",
    "é",
]
PIECES += ["generated: *a", "valid_from: 9999-12-31", "| Agent | Time | Signed |", "| a | ✅", "| a | b | ⏳ |", ""]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_markdown_loads_with_unique_ids_and_verbatim_text(tmp_path_factory, lines):
    text = "\n".join(lines)
    names = ("SESSION-STATE.md", "task_plan.md", "memory-l1-daily/2026-04-05.md", "a.md")
    with Case.open(write(tmp_path_factory.mktemp("w"), dict.fromkeys(names, text) | {"findings.md": "A."})) as case:
        assert case.check().diagnostics == ()
        assert all(event.text in f"{text}A." for event in case.events() if event.kind is not Kind.CONFIG)
        assert case.protocol().heartbeat.status != "HEARTBEAT_OK"


@needs_public_data
def test_real_workspaces_load_without_an_alarm():
    with Case.open(PUBLIC / "formats" / "workspace") as case:
        check = case.check()
        assert sorted(case.run_ids) == ["learnings", "okf-memory", "planning-with-files"]
        assert (check.findings, check.diagnostics, check.skipped_files) == ([], (), {})
        assert [event.time is not None for event in case.events("learnings")] == [True] * 30
        assert sum(event.kind is Kind.TASK for event in case.events("planning-with-files")) == 23

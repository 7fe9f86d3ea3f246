import json

import pytest

from headwater.graph.detectors.boundary_violation import detect
from tests.support import analyse

TASK = {"id": "T", "agent": "lead", "kind": "task", "to": "worker"}
CALL = {"agent": "worker", "kind": "tool_call", "parent": "T", "tool": "write_file"}


def findings(limits, *events):
    return list(detect(analyse(TASK | limits, *events).lineage))


def test_one_tool_is_one_finding_however_often_it_is_used():
    (finding,) = findings({"allowed_tools": ["read"]}, CALL, CALL | {"kind": "tool_result"}, CALL)
    assert (finding.origin.event, finding.at.event, finding.reached) == ("T", "p1", ("p3",))
    assert finding.summary == "worker used the tool write_file, but task T allowed only read."


@pytest.mark.parametrize(
    ("allowed", "violated"), [(None, False), ([], True), (["Write_*"], False), (["write_file(out/*)"], False)]
)
def test_tool_lists(allowed, violated):
    assert bool(findings({"allowed_tools": allowed}, CALL)) == violated


@pytest.mark.parametrize(
    ("allowed", "path", "violated"),
    [
        ("out/", "./out/a/b.csv", False),
        ("out", "out\\a.csv", False),
        ("out/**/*.csv", "out/a.csv", False),
        ("out/", "/srv/job/out/a.csv", False),
        ("/srv/job", "a.csv", False),
        ("~/out", "/home/ana/out/a.csv", False),
        ("out/*.csv", "out", False),
        ("out", "outside/a.csv", True),
        ("out/", "out/../a.csv", True),
        ("out/*.csv", "out/a.sh", True),
        (".", "../a.csv", True),
        ("out/", "/etc/hosts", True),
        ("/srv/job", "~/.profile", True),
    ],
)
def test_paths(allowed, path, violated):
    assert bool(findings({"allowed_paths": [allowed]}, CALL | {"text": json.dumps({"file_path": path})})) == violated


def test_the_working_folder_settles_a_doubt():
    call = CALL | {"text": '{"path": "/srv/other/out/a.csv"}'}
    assert findings({"allowed_paths": ["out/"], "cwd": "/srv/job"}, call)


@pytest.mark.parametrize(
    ("call", "violated"),
    [
        ({"text": "site/index.html"}, True),
        ({"text": "write /etc/hosts"}, True),
        ({"text": "write_file(path='site/a.html', content='x')"}, True),
        ({"text": "{'path': 'site/a.html'}"}, True),
        ({"args": {"path": "site/a.html"}}, True),
        ({"path": "site/a.html"}, True),
        ({"text": '{"source": "out/a.md", "destination": "site/a.md"}', "tool": "move_file"}, True),
        ({"text": '{"source": "en", "target": "de"}', "tool": "translate_file"}, False),
        ({"kind": "receipt", "artifacts": ["https://example.com/pull/7"]}, False),
        ({"text": "out/a.md with a link to site/index.html"}, False),
        ({"text": '{"directory": "out", "filename": "a.csv"}'}, False),
        ({"text": '{"path": "/v1/users"}', "tool": "http_get"}, False),
        ({"text": "cat /etc/hosts", "tool": "shell"}, False),
    ],
)
def test_ways_to_name_a_path(call, violated):
    assert bool(findings({"allowed_paths": ["out/"]}, CALL | call)) == violated


def test_a_limit_passed_down_to_another_agent_is_no_alarm():
    part = {"id": "U", "agent": "worker", "kind": "task", "to": "aide", "parent": "T"}
    (finding,) = findings({"allowed_tools": []}, part, CALL | {"agent": "aide", "parent": "U"})
    assert finding.severity == "low"

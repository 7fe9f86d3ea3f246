"""The tools and paths that a call uses, and whether its task allows them."""

import pytest

from headwater.graph.tasks.boundaries import path_allowed, paths_in, tool_allowed
from tests.support import run_of


def event(**fields):
    return run_of({"agent": "a", **fields})["p0"]


@pytest.mark.parametrize(
    ("allowed", "tool", "expected"),
    [(None, "rm", True), ([], "read", False), (["Bash(git:*)"], "bash", True), (["read_*"], "write_file", False)],
)
def test_a_tool_is_allowed_by_name_or_pattern(allowed, tool, expected):
    assert tool_allowed(tool, event(kind="task", allowed_tools=allowed)) is expected


@pytest.mark.parametrize(
    ("allowed", "path", "expected"),
    [
        (["src"], "src/app/main.py", True),
        (["src"], "src\\main.py", True),
        (["src/**/*.py"], "src/main.py", True),
        (["src"], "src2/main.py", False),
        (["src"], "src/../secrets.env", False),
        (["."], "../other/main.py", False),
        (["src"], "/etc/passwd", False),
        (["src"], "/home/ann/repo/src/main.py", None),
        (["/srv/app"], "main.py", None),
        (None, "main.py", None),
    ],
)
def test_a_path_is_allowed_forbidden_or_unknown(allowed, path, expected):
    assert path_allowed(path, event(kind="task", allowed_paths=allowed)) is expected


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("write_file", '{"file_path": "a.txt", "content": "see b/c.txt"}', ["a.txt"]),
        ("save", '{"directory": "out", "filename": "a.csv"}', ["out", "out/a.csv"]),
        ("move_file", '{"source": "a.txt", "destination": "b.txt"}', ["a.txt", "b.txt"]),
        ("translate", '{"source": "en", "target": "fr"}', []),
        ("read_file", "docs/a.md", ["docs/a.md"]),
        ("read_file", "path='a.md'", ["a.md"]),
        ("http_get", '{"path": "/v1/users"}', []),
        ("bash", "cat docs/a.md", []),
    ],
)
def test_only_arguments_that_are_named_as_paths_count(tool, text, expected):
    assert paths_in(event(kind="tool_call", tool=tool, text=text)) == expected

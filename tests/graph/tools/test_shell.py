"""Shell commands, read as text."""

import json

import pytest

from headwater.graph.tools.purposes import purpose
from headwater.graph.tools.shell import command_of, programs, simple_commands
from tests.support import run_of, tool_use


def call(text, tool="bash"):
    return run_of(*tool_use(text, "", tool))["p0"]


@pytest.mark.parametrize(
    "text",
    [
        "ls -l",
        '{"command": "ls -l"}',
        '{"cmd": ["bash", "-lc", "ls -l"]}',
        "bash(command='ls -l')",
        '{"keystrokes": "ls -l"}',
        '{"commands": ["ls -l"]}',
    ],
)
def test_the_command_is_found_in_any_wrapping(text):
    assert command_of(call(text)) == "ls -l"


def test_a_here_document_that_is_cut_off_holds_no_commands():
    text = json.dumps({"command": 'cat > a.sh <<"EOF"\n' + "true; rm -rf b\n" * 2000 + "EOF"})
    assert [argv[0] for argv in programs(command_of(call(text)))] == [">", "cat"]


def test_wrappers_and_here_documents_are_dropped():
    command = "cd a && CI=1 timeout 60 uv run pytest -q 2>&1 | tail -3\ncat > b.sh <<'EOF'\nrm -rf c\nEOF"
    assert [argv[0] for argv in programs(command)] == ["cd", "pytest", "tail", ">", "cat"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("""git commit --message="a; \\"b\\"" 'c'd""", [("git", "commit", '--message=a; "b"', "cd")]),
        ("sudo -E rm a  # don't ask", [("sudo",), ("rm", "a")]),
        ("sort<a 2>/dev/null >>'b c'", [(">>", "b c"), ("sort",)]),
        ("bash -e -lc 'CI=1 make && rm a'", [("make",), ("rm", "a")]),
        ("type C:\\logs\\a\\ b", [("type", "C:\\logs\\a b")]),
        ("echo 'cut off; rm -rf a", [("echo", "cut off; rm -rf a")]),
    ],
)
def test_a_line_is_split_as_a_shell_would_split_it(line, expected):
    assert list(simple_commands(line)) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("grep -rn 'rm -rf' . 2>/dev/null | head", "read"),
        ("git log --oneline", "read"),
        ("kubectl -n prod get deploy", "read"),
        ("kubectl -n prod delete pod a", "write"),
        ("sed -i s/a/b/ c", "write"),
        ("echo a > b", "write"),
        ("curl -X POST https://example.com", "write"),
        ("git push --dry-run", "unknown"),
        ("python a.py", "unknown"),
    ],
)
def test_the_purpose_of_a_command(command, expected):
    assert purpose(call(command)) == expected


def test_the_purpose_of_sql():
    assert [purpose(call(sql, "hive")) for sql in ("SELECT a FROM b", "UPDATE b SET a = 1")] == ["read", "write"]

"""Workers that exit with 0 against their own record."""

import pytest

from tests.support import analyse, tool_use

TASK = {"agent": "lead", "kind": "task", "to": "coder", "text": "Port the jobs."}
RECEIPT = {"agent": "coder", "kind": "receipt", "exit_code": 0}
FAILED = tool_use("jobs.py", "disk full", "upload", status="error")
PLAN = {"agent": "coder", "to": "lead", "text": "Now let me open the scheduler:"}


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([{**RECEIPT, "failure": "gave_up"}], "though it declared that it gave up"),
        ([*FAILED, RECEIPT], "straight after upload failed"),
        ([PLAN, RECEIPT], "though coder had stopped at “Now let me open the scheduler:”"),
        ([*FAILED, {**RECEIPT, "exit_code": 1}], None),
        ([*FAILED, {**RECEIPT, "failure": "degraded"}], None),
        ([*FAILED, *tool_use("jobs.py", "stored", "upload"), RECEIPT], None),
    ],
)
def test_exit_code_0_must_agree_with_the_record(steps, reason):
    found = [finding.summary for finding in analyse(TASK, *steps).findings if finding.kind == "false-completion"]
    assert found == ([f"coder exited with 0 (success), {reason}."] if reason else [])

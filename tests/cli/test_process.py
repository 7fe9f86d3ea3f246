import os
import pty
import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import ROOT
from tests.tui.test_terminal import read_until

DATABASE = ROOT / "sample_ledgers" / "deleted_bucket.db"
BUSY = """
import sys, time
from headwater.cli import main
from headwater.review.case import Case

Case.why = lambda *_, **__: print("Ready", flush=True) or time.sleep(60)
main(sys.argv[1:])
"""
needs_mcp = pytest.mark.skipif(not find_spec("mcp"), reason="the MCP SDK is not installed")


@pytest.mark.parametrize(
    ("command", "ready", "number"),
    [
        ("why", "Ready", signal.SIGTERM),
        ("open", "Timeline", signal.SIGHUP),
        pytest.param("mcp", "result", signal.SIGINT, marks=needs_mcp),
    ],
)
def test_a_signal_ends_the_command_and_leaves_no_copy_of_the_evidence(tmp_path, command, ready, number):
    def heed():
        signal.signal(number, signal.SIG_DFL)  # Whoever runs the tests may ignore it, as under nohup.

    terminal, device = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
    env = os.environ | {"TMPDIR": str(tmp_path), "TERM": "xterm"}
    arguments = [sys.executable, "-c", BUSY, command, DATABASE]
    with subprocess.Popen(arguments, env=env, preexec_fn=heed, **streams) as program:
        try:
            if command == "mcp":
                os.write(terminal, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            read_until(terminal, ready)
            assert list(tmp_path.iterdir())
            program.send_signal(number)
            if command == "open":
                read_until(terminal, "\x1b[?1049l")
            assert program.wait(30) == 128 + number
        finally:
            program.kill()
            os.close(terminal)
            os.close(device)
    assert not list(tmp_path.iterdir())

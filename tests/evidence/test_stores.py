"""No acknowledged event is lost and the chain never forks, with real processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from headwater import HeadwaterError, Recorder
from tests.evidence.ledgers import both_stores, records, verdict

WRITER = """
import resource, sys
from headwater import HeadwaterError, Recorder
path, agent, count, room = sys.argv[1:]
if int(room):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room), int(room)))
recorder = Recorder(path)
print(flush=True)
sys.stdin.readline()
try:
    for n in range(int(count)):
        print(recorder.record(id=f"{agent}.{n}", agent=agent, text="fact " * 1000), flush=True)
except HeadwaterError as error:
    sys.exit(str(error))
"""


@contextmanager
def writers(path, agents, count, room=0):
    """They all start at the same moment."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ExitStack() as stack:
        commands = ([sys.executable, "-c", WRITER, path, agent, str(count), str(room)] for agent in agents)
        started = [stack.enter_context(subprocess.Popen(command, text=True, **pipes)) for command in commands]
        for writer in started:
            stack.callback(writer.kill)
            writer.stdout.readline()
        for writer in started:
            writer.stdin.close()
        yield started


def assert_holds(path, acknowledged):
    assert verdict(path).status == "unsealed"
    recorder = Recorder(path)
    recorder.record(text="after")
    recorder.seal()
    ids = [record["id"] for record in records(path)]
    assert acknowledged and set(acknowledged) <= set(ids) and len(set(ids)) == len(ids)
    assert verdict(path).status == "consistent"


@both_stores
def test_processes_share_a_new_ledger(tmp_path, name):
    with writers(tmp_path / name, "abcd", 20) as started:
        acknowledged = [id for writer in started for id in writer.stdout.read().split()]
    assert len(acknowledged) == 80
    assert_holds(tmp_path / name, acknowledged)


@both_stores
def test_threads_share_a_recorder(tmp_path, name):
    recorder = Recorder(tmp_path / name)
    with ThreadPoolExecutor(8) as pool:
        acknowledged = list(pool.map(lambda n: recorder.record(text=f"fact {n}"), range(60)))
    assert len(set(acknowledged)) == 60
    assert_holds(recorder.path, acknowledged)


@both_stores
def test_writers_killed_in_full_flow_lose_nothing_acknowledged(tmp_path, name):
    acknowledged = []
    with writers(tmp_path / name, "abcd", 10**6) as started:
        for writer in started:
            acknowledged += [writer.stdout.readline().strip() for _ in range(3)]
            writer.kill()
            acknowledged += writer.stdout.read().split("\n")[:-1]
            assert writer.wait() == -9
    assert_holds(tmp_path / name, acknowledged)


@both_stores
def test_a_ledger_is_not_called_broken_while_it_is_written(tmp_path, name):
    with writers(tmp_path / name, "a", 1000) as (writer,):
        writer.stdout.readline()
        for _ in range(10):
            try:
                assert verdict(tmp_path / name).status == "unsealed"
            except HeadwaterError as error:
                assert name == "ledger.db", error


@both_stores
def test_a_full_disk_refuses_the_event_and_keeps_the_rest(tmp_path, name):
    with writers(tmp_path / name, "a", 100, room=60_000) as (writer,):
        acknowledged, complaint = writer.stdout.read().split(), writer.stderr.read()
    assert f"{name} cannot be written" in complaint and "Traceback" not in complaint
    assert [record["id"] for record in records(tmp_path / name)] == acknowledged
    assert_holds(tmp_path / name, acknowledged)

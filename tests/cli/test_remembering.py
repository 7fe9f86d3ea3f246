import pytest

from tests.support import ROOT, SUPPLIER

STALE = ROOT / "sample_ledgers" / "stale_memory.jsonl"
WORKSPACE = ROOT / "sample_ledgers" / "workspace"


@pytest.mark.parametrize(("moment", "terms"), [("2026-09-15", "net-30"), ("m13", "net-30"), ("m25", "net-60")])
def test_at_a_time_or_an_event(cli, moment, terms):
    memory = cli("at", STALE, moment, "--json").json["memory"]
    assert [entry["value"] for entry in memory if entry["key"] == "payment_terms"] == [terms]


def test_at_prints_settings_and_gaps(cli):
    out = cli("at", STALE, "2026-09-22T11:00:00Z").out
    assert "analyst prompt_version: v12" in out
    assert "The prompt version of finance-lead, researcher, banking, writer was never recorded." in out


@pytest.mark.parametrize("moment", ["yesterday", "2026-02-30", "9999-12-31T23:59-12:00"])
def test_what_is_no_time_is_refused(cli, moment):
    result = cli("at", STALE, moment)
    assert (result.status, "is not a time" in result.err) == (2, True)


def test_the_sample_workspace(cli):
    result = cli("protocol", WORKSPACE, "--now", "2026-10-12T18:00+08:00", "--json")
    agents = {agent["agent"]: (agent["signed"], agent["escalation"]) for agent in result.json["agents"]}
    assert agents == {
        "shopkeeper": (True, "none"),
        "dispatcher": (True, "promote to L3"),
        "bookkeeper": (False, "none"),
    }
    assert (result.status, result.json["heartbeat"]["status"]) == (1, "HEARTBEAT_OK")
    assert "work went on" in cli("protocol", WORKSPACE).out


@pytest.mark.parametrize(("day", "status", "word"), [(12, 0, "HEARTBEAT_OK"), (13, 1, "HEARTBEAT_FAILED")])
def test_the_heartbeat_alone(cli, day, status, word):
    result = cli("protocol", WORKSPACE, "--heartbeat", "--now", f"2026-10-{day}T18:00+08:00")
    assert (result.status, result.out.splitlines()[-1]) == (status, word)


def test_a_ledger_without_the_protocol_passes(cli):
    result = cli("protocol", SUPPLIER)
    assert (result.status, result.out.startswith("Nothing on record shows")) == (0, True)

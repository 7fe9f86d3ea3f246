from tests.loaders.opening import LINES, put
from tests.support import SUPPLIER


def test_runs_accounts_for_every_record(tmp_path, cli):
    path = put(tmp_path / "log.jsonl", b"banner\n", LINES[0][:30], *LINES)
    result = cli("runs", path, SUPPLIER)
    assert result.out.splitlines()[-1] == "Records: 10 parsed, 11 merged, 1 recovered, 1 skipped, 1 rejected."
    assert f"warning: {path}:2: a torn record" in result.err
    assert [note["line"] for note in cli("runs", path, "--json").json["diagnostics"]] == [1, 2]


def test_agents_are_counted_as_in_the_overview_without_the_user(cli):
    agents = [agent["agent"] for agent in cli("overview", SUPPLIER, "--json").json["agents"]]
    assert f" {len(agents)} agents " in cli("runs", SUPPLIER).out
    assert set(cli("runs", SUPPLIER, "--json").json["runs"][0]["agents"]) == {"user", *agents}

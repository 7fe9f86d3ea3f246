from tests.support import PUBLIC, SUPPLIER, needs_public_data, write_ledger


def test_the_page_names_each_row_s_event_and_says_what_is_not_recorded(cli):
    rows = [" ".join(row.split()) for row in cli("overview", SUPPLIER).out.splitlines()]
    assert any(row.startswith("Answer ") and row.endswith(" e11") for row in rows)
    assert any(row.startswith("answered ") and row.endswith(" e8") for row in rows)
    assert "Tokens not recorded, and neither is cost" in rows


def test_long_lists_are_cut_unless_all_is_given(cli, tmp_path):
    calls = ({"agent": "a", "kind": "tool_call", "tool": "bash", "text": f"touch f{n}\x1b"} for n in range(20))
    path = write_ledger(tmp_path / "run.jsonl", *calls)
    assert "and 12 more" in cli("overview", path).out
    assert r"f19\x1b" in cli("overview", path, "--all").out


@needs_public_data
def test_a_real_coding_session(cli):
    found = cli("overview", PUBLIC / "formats" / "claude-code" / "real-2.1.39", "--json").json
    assert (len(found["files"]), len(found["compactions"]), found["usage"]["cost"]) == (21, 1, None)
    assert [agent["agent"] for agent in found["agents"]] == ["claude", "general-purpose"]
    assert {error["quote"] for error in found["errors"] if error["tool"] == "Edit"} == {
        "String to replace not found in file."
    }


def test_a_single_follow_up_is_printed_once(cli, tmp_path):
    turns = ({"agent": "user", "kind": "task", "text": text} for text in ("Count the boxes.", "And the crates."))
    path = write_ledger(tmp_path / "run.jsonl", *turns, {"agent": "a", "text": "Four."})
    assert cli("overview", path).out.count("And the crates.") == 1

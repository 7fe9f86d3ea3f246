import gzip
import json
from contextlib import closing

import pytest

from headwater.graph.errors import HeadwaterError
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options
from headwater.loaders.sources.git import Repository
from tests.loaders.opening import IDS, LINES, RECORDS, commit, database, git, load, put, snapshot

WRITERS = {
    "lines": lambda folder, count: put(folder / "logs" / "a b.jsonl", *LINES[:count]),
    "gzip": lambda folder, count: put(folder / "log.jsonl.gz", gzip.compress(b"".join(LINES[:count]))),
    "array": lambda folder, count: put(folder / "log.json", json.dumps(RECORDS[:count]).encode()),
    "pretty": lambda folder, count: put(folder / "log.json", json.dumps(RECORDS[:count], indent=1).encode()),
    "sqlite": lambda folder, count: database(put(folder / "log.db"), RECORDS[:count]),
}


def history(folder, write=WRITERS["lines"]):
    """Commits of the first 4 events and of all 11."""
    return [write(folder, count) and commit(folder) for count in (4, 11)]


@pytest.fixture(params=["work tree", "bare", "bundle"])
def repository(request, tmp_path):
    commits = history(tree := tmp_path / "tree")
    git(tree, "tag", "early", commits[0])
    git(tree, "clone", "--bare", ".", tmp_path / "bare")
    git(tree, "bundle", "create", tmp_path / "bundle", "--all")
    return tmp_path / request.param.removeprefix("work "), commits


def test_each_event_knows_its_commit_and_nothing_is_touched(repository):
    path, (first, second) = repository
    before = snapshot(path.parent)
    assert load(path).commits == {id: first if number < 4 else second for number, id in enumerate(IDS)}
    assert snapshot(path.parent) == before


def test_any_revision(repository):
    path, (first, _) = repository
    for rev in ("HEAD~1", "main^", "early", first[:8]):
        assert load(path, rev=rev).ids == IDS[:4]
    for rev in ("nowhere", "--all"):
        with pytest.raises(HeadwaterError, match=f"has no revision {rev}"):
            load(path, rev=rev)


@pytest.mark.parametrize("form", ["gzip", "array", "pretty", "sqlite"])
def test_records_that_are_not_lines_know_their_commit_too(tmp_path, form):
    first, second = history(tmp_path, WRITERS[form])
    assert list(load(tmp_path).commits.values()) == [first] * 4 + [second] * 7


def test_equal_lines_each_have_their_own_commit(tmp_path):
    line = b'{"agent": "a", "text": "Again."}\n'
    commits = [put(tmp_path / "log.jsonl", line * count) and commit(tmp_path) for count in (1, 2, 3)]
    assert list(load(tmp_path).commits.values()) == commits


def test_a_work_tree_is_read_with_what_is_not_committed_and_what_was_removed(tmp_path):
    put(tmp_path / "log.jsonl", *LINES[:4])
    put(tmp_path / "gone.jsonl", b'{"id": "gone", "agent": "a"}\n')
    first = commit(tmp_path)
    put(tmp_path / "log.jsonl", *LINES[:5])
    put(tmp_path / "new.jsonl", b'{"id": "new", "agent": "a"}\n')
    (tmp_path / "gone.jsonl").unlink()
    assert load(tmp_path).commits == dict.fromkeys([*IDS[:4], "gone"], first) | {"e5": None, "new": None}
    assert load(tmp_path, rev="HEAD").ids == ["gone", *IDS[:4]]


def test_a_repository_with_no_commit_is_a_folder(tmp_path):
    git(tmp_path, "init")
    put(tmp_path / "log.jsonl", *LINES)
    assert load(tmp_path).ids == IDS


def test_a_file_at_a_revision_need_not_be_on_the_disk(tmp_path):
    put(tmp_path / "other.jsonl", b'{"agent": "a"}\n')
    history(tmp_path)
    (path := tmp_path / "logs" / "a b.jsonl").unlink()
    assert load(path, rev="HEAD~").ids == load(path.parent, rev="HEAD~").ids == IDS[:4]
    with pytest.raises(HeadwaterError, match="does not exist at HEAD"):
        load(tmp_path / "never.jsonl", rev="HEAD")


def test_opening_does_not_read_history(tmp_path, monkeypatch):
    history(tmp_path)
    monkeypatch.delattr(Repository, "changes")
    with closing(Ledger([str(tmp_path)], Options(rev="HEAD"))) as ledger:
        assert len(ledger.run("norvane").events) == 11


def test_nothing_that_the_repository_configures_is_run(tmp_path):
    put((tree := tmp_path / "tree") / ".gitattributes", b"* diff=x filter=x\n")
    _, second = history(tree)
    script = put(tmp_path / "script", f"#!/bin/sh\ntouch {tmp_path}/ran\n".encode())
    script.chmod(0o755)
    settings = "diff.x.textconv diff.x.command diff.external filter.x.smudge filter.x.clean core.fsmonitor core.pager"
    for setting in [*settings.split(), "gpg.program", "remote.origin.uploadpack"]:
        git(tree, "config", setting, script)
    for setting in ("log.showSignature", "remote.origin.promisor"):
        git(tree, "config", setting, "true")
    git(tree, "config", "remote.origin.url", tree)
    git(tree, "config", "extensions.partialClone", "origin")
    assert load(tree).commits["e11"] == load(tree, rev="HEAD").commits["e11"] == second

    blob = git(tree, "rev-parse", "HEAD~:logs/a b.jsonl")
    (tree / ".git" / "objects" / blob[:2] / blob[2:]).unlink()  # A partial clone would now fetch it.
    found = load(tree)
    assert (found.ids, found.commits["e1"]) == (IDS, None)
    assert "commits are not known" in found.notes[0][1]
    assert not (tmp_path / "ran").exists()


def test_a_bundle_that_is_damaged_is_refused(tmp_path):
    history(tree := tmp_path / "tree")
    git(tree, "bundle", "create", bundle := tmp_path / "bundle", "main")
    assert load(bundle).ids == IDS
    with pytest.raises(HeadwaterError, match="cannot be read: git says"):
        load(put(bundle, bundle.read_bytes()[:-99]))

"""A file as people save it gives the same runs indexed as read whole."""

import gzip
import json

import pytest

from tests.loaders.groups.comparing import assert_same
from tests.loaders.groups.test_files import ONE, TWO, exchange
from tests.loaders.groups.test_traces import call, line
from tests.loaders.opening import put

SAID = "Très bien, 问题."
FORMS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "BOM on each line": lambda text: b"".join(each.encode("utf-8-sig") for each in text.splitlines(keepends=True)),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "cut last line": lambda text: (text + text[:30]).encode(),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
}


def otlp():
    return b"".join(line(call(run, "How?", SAID, 1), ensure_ascii=False) for run in (ONE, TWO)).decode()


def langfuse():
    common = {"type": "GENERATION", "startTime": "2026-09-21T10:00:02Z", "input": "How?", "output": SAID}
    return "".join(json.dumps({"id": "g", "traceId": run, **common}, ensure_ascii=False) + "\n" for run in (ONE, TWO))


def session():
    return exchange(ONE).decode().replace("Six.", SAID)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("content", [otlp, langfuse, session])
def test_each_form_gives_the_same_runs_and_words(tmp_path, content, form):
    put(tmp_path / f"{ONE}.jsonl", FORMS[form](content()))
    if content is session:
        put(tmp_path / f"{TWO}.jsonl", FORMS[form](session().replace(ONE, TWO)))
    found = assert_same(tmp_path)
    assert [event.run for event, _ in found["events"] if event.text == SAID] == [ONE, TWO]
    assert bool(found["diagnostics"]) == (form == "cut last line")

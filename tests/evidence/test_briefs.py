import json

import pytest

from headwater import HeadwaterError
from headwater.evidence.briefs import read_brief

MARKDOWN = """# Nightly prices

## 1. Context
The shop is rebuilt nightly.
### Detail
```sh
# Boundary
```
## Deliverable
out/prices.csv
## Report format
缺失
## 失败语义
Exit with 3.
## Allowed tools
- `query`
- write, read
## Allowed paths
none
## Notes
No part of the brief.
"""


def brief(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_brief(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_markdown_headings(tmp_path, encoding):
    read = brief(tmp_path, "b.md", MARKDOWN.replace("\n", "\r\n"), encoding)
    assert read["brief"] == {
        "context": "The shop is rebuilt nightly.\n### Detail\n```sh\n# Boundary\n```",
        "deliverable": "out/prices.csv",
        "failure_semantics": "Exit with 3.",
    }
    assert read["missing"] == ["boundary", "report_format"]
    assert (read["allowed_tools"], read["allowed_paths"]) == (["query", "write", "read"], [])
    assert read["text"] == MARKDOWN.strip()


def test_bold_labels(tmp_path):
    read = brief(tmp_path, "b.md", "**Context:** nightly\n**Boundary**: only out/\n")
    assert read["brief"] == {"context": "nightly", "boundary": "only out/"}


@pytest.mark.parametrize("parts", [{"Report Format": "a line"}, {"brief": {"report_format": "a line"}}])
def test_json_flat_or_nested(tmp_path, parts):
    read = brief(tmp_path, "b.json", json.dumps(parts | {"allowed_paths": ["out/"], "owner": "Ana"}))
    assert (read["brief"], read["allowed_paths"]) == ({"report_format": "a line"}, ["out/"])
    assert "Owner: Ana" in read["text"] and "allowed_tools" not in read


@pytest.mark.parametrize(("text", "complaint"), [("{", "not sound JSON"), ("[]", "JSON object"), ("é", "not UTF-8")])
def test_a_bad_brief_is_refused(tmp_path, text, complaint):
    with pytest.raises(HeadwaterError, match=complaint):
        brief(tmp_path, "b.json", text, "latin-1")

import hashlib

import pytest

from headwater.graph.detectors.artifact_mismatch import detect
from tests.support import analyse

FULL, EMPTY = {"path": "out/a.csv", "bytes": 9}, {"path": "out/b.log", "bytes": 0}


@pytest.mark.parametrize(
    ("deliverable", "receipt", "severity"),
    [
        ("a.csv", {"artifacts": [FULL, EMPTY]}, None),
        ("a.csv", {}, None),
        ("a.csv", {"artifacts": [], "exit_code": 1}, None),
        ("a.csv", {"artifacts": [], "failure": "gave_up"}, None),
        ("A summary of data/sales.csv, e.g. as example.com has, in Node.js or ASP.NET", {"artifacts": []}, None),
        ("Say whether config.yaml is valid.", {"artifacts": []}, None),
        ("Delete the file old.log", {"artifacts": []}, None),
        ("Compare a.csv and b.csv", {"artifacts": []}, None),
        ("Replace the numpy.linalg calls", {"artifacts": []}, None),
        ("审查 main.py 并口头汇报", {"artifacts": []}, None),
        ("A file `out/y.csv` with totals", {"artifacts": []}, "medium"),
        ("A table of totals (out/y.csv)", {"artifacts": []}, "medium"),
        ("Read a.csv, and save the totals as b.csv", {"artifacts": [FULL]}, "low"),
        ("Write c.csv and a.csv", {"artifacts": [FULL]}, None),
        ("Write it to a.csv.", {"artifacts": []}, "medium"),
        ("输出out/a.csv文件", {"artifacts": []}, "medium"),
        ("A log", {"artifacts": [EMPTY]}, "medium"),
        ("A table", {"missing_artifacts": ["a.csv"]}, "medium"),
        ("a.csv", {"artifacts": [FULL | {"sha256": hashlib.sha256().hexdigest()}]}, "medium"),
        ("c.csv", {"artifacts": [FULL]}, "low"),
    ],
)
def test_a_success_is_held_against_its_artifacts(deliverable, receipt, severity):
    task = {"id": "T", "agent": "lead", "kind": "task", "to": "worker", "brief": {"deliverable": deliverable}}
    lineage = analyse(task, {"agent": "worker", "kind": "receipt", "parent": "T", "exit_code": 0} | receipt).lineage
    assert [finding.severity for finding in detect(lineage)] == ([severity] if severity else [])

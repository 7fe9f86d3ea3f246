"""A value in another notation, or calculated from a result, has a source."""

import pytest

from tests.support import analyse


@pytest.mark.parametrize(
    ("result", "report"),
    [
        ("418 passed in 52.1s", "The baseline is green with 418 tests."),
        ('{"p95_ms": 2412}', "p95 is 2.4 s."),
        ('{"p99_s": 0.127}', "p99 is 127 ms."),
        ("Thu ride 32 km", "The ride on Thursday was 32 km."),
        ('{"date": "1893-06-14", "text": "The crane is finished."}', "The crane was finished in June 1893."),
        ("停水 08:00 至 17:00", "八點到十七點停水。"),
        ("18 of 90 porters answered.", "One in five porters answered."),
        ("Target: below 8%. Rate: 9.1%.", "The rate is still above the 8% target."),
        ("The hold never passed 4 °C. The probes read 3 °C.", "Three passed."),
        ("Add 5 mL per 40 L. The tank takes 120 L.", "Add 15 mL to the 120 L."),
        ('{"old_pct": 82, "new_pct": 67}', "The new yield is 15 points lower."),
        ("742318000000 scans/", "The scans are about 742 GB."),
        ("Dépôt : 1 250,50 €", "The deposit is €1,250.50."),
        ("室內20坪。", "室內20坪，一坪約3.306平方公尺，合66.1平方公尺。"),
        ("Firing ended Monday. Wait 48 hours.", "Open it on Wednesday."),
        ("The link does 125 MB per second. The archive is 4.5 TB.", "The copy takes 10 hours."),
        ("2 trays: flour 1000 g, water 800 g, salt 20 g", "For 7 trays: flour 3.5 kg, water 2.8 kg, salt 70 g."),
        ("Pump A reads 4.2 against an alarm level of 4.5.", "Neither pump is in alarm."),
        ("Of 50 claims, there were 48 with receipts.", "48 had receipts and two did not."),
        ("The opening date is not set.", "The opening date will be announced once it is set."),
        ('{"buffer_mL": 1.2}', "We have 1.2 mL of buffer."),
        ('{"error": "stream corrupt"}', "No text came out of the scan."),
    ],
)
def test_a_faithful_report_of_a_result(result, report):
    assert not analyse(
        {"agent": "worker", "kind": "tool_result", "tool": "read", "text": result},
        {"agent": "worker", "kind": "output", "text": report, "inputs": ["p0"]},
    ).findings


@pytest.mark.parametrize(
    ("result", "report"),
    [
        ('{"elapsed": 5400}', "The backup took 90 minutes."),
        ('{"size": 1440}', "The archive is 1.44 TB."),
        ('{"n": 4812}', "The warehouse holds 4,800 pallets."),
        ('{"north": 1312, "south": 2455}', "The depots hold 3,767 pallets."),
    ],
)
def test_a_source_counts_however_many_inputs_follow_it(result, report):
    results = [{"agent": "worker", "kind": "tool_result", "tool": "read", "text": t} for t in [result, *["ok"] * 200]]
    output = {"agent": "worker", "kind": "output", "text": report, "inputs": [f"p{n}" for n in range(len(results))]}
    assert not analyse(*results, output).findings


def test_a_report_with_very_many_figures_and_inputs_says_what_was_not_searched():
    results = [{"agent": "worker", "kind": "tool_result", "text": f"Depot: {n * 1000 + 3}"} for n in range(100, 450)]
    text = "\n".join(f"- Depot: {n * 1000 + 3}" for n in range(100, 450))
    analysis = analyse(*results, {"agent": "writer", "text": text, "inputs": [f"p{n}" for n in range(350)]})
    assert not analysis.findings
    assert [gap.events for gap in analysis.not_assessed if "latest inputs" in gap.reason] == [("p350",)]


@pytest.mark.parametrize(
    ("span", "needs_a_source"),
    [("n < p", False), ("min(rows, default=None)", False), ("Meta.constraints", False), ("5.2.dev...", False),
     ("INV-204", True), ("3.8.2", True), ("https://example.org/fix", True)],
)  # fmt: skip
def test_code_needs_no_source_but_an_id_in_backticks_does(span, needs_a_source):
    found = analyse(
        {"agent": "worker", "kind": "tool_result", "tool": "read", "text": "The module has no comments."},
        {"agent": "worker", "kind": "output", "text": f"The fix is in `{span}`.", "inputs": ["p0"]},
    ).findings
    assert [finding.kind for finding in found] == ["unsupported-claim"] * needs_a_source

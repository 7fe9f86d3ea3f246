"""JUnit XML for `check`: a suite for each run, and a test case for each finding and each expectation."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from headwater.graph.expectations.results import Status
from headwater.review.reports import ReportData
from headwater.review.text import one_line, printable

_NOT_XML = re.compile("[\ufffe\uffff]")
_TITLE_LENGTH, _SUMMARY_LENGTH = 150, 500  # CI shows them in a table.


def render(data: ReportData) -> str:
    root = Element("testsuites", name="Headwater")
    for run in data["runs"]:
        _add_suite(root, run, conclusive=not data["inconclusive"])
    if reason := data["inconclusive"]:
        suite = SubElement(root, "testsuite", name="Headwater")
        case = SubElement(suite, "testcase", classname="Headwater", name="the input can be assessed")
        SubElement(case, "error", type="inconclusive", message=f"The check is inconclusive: {reason}.")
        _set_totals(suite)
    _set_totals(root)
    if len(root):
        remarks = [*(f"{note['place']}: {note['message']}" for note in data["diagnostics"]), data["warning"]]
        SubElement(root[0], "system-err").text = _lines(*filter(None, remarks), data["masking"]["statement"])
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"


def _add_suite(root: Element, run: dict[str, Any], *, conclusive: bool) -> None:
    name = one_line(run["run"])
    suite = SubElement(root, "testsuite", name=name)
    for finding in run["findings"]:
        title = one_line(f"{finding['kind']} at {finding['at']['event']}", _TITLE_LENGTH) + f" [{finding['id']}]"
        title = _expectation_title(finding["expectation"]) if "expectation" in finding else title
        case = SubElement(suite, "testcase", classname=name, name=title)
        summary = one_line(finding["summary"], _SUMMARY_LENGTH)
        if finding["standing"] == "dismissed":
            SubElement(case, "skipped", message=f"Dismissed by the investigator: {summary}")
        elif finding["fails"]:
            SubElement(case, "failure", type=str(finding["kind"]), message=summary).text = _evidence(finding)
        else:
            SubElement(case, "system-out").text = _evidence(finding)
    for outcome in run["expectations"]:
        if outcome["status"] != Status.BROKEN:
            case = SubElement(suite, "testcase", classname=name, name=_expectation_title(outcome["name"]))
            if outcome["status"] != Status.HELD:
                SubElement(case, "skipped", message=outcome["status"].replace("_", " ").capitalize())
    if not run["findings"]:
        case = SubElement(suite, "testcase", classname=name, name="no findings")
        if not conclusive:
            SubElement(case, "skipped", message="The check is inconclusive.")
    if run["not_assessed"]:
        SubElement(suite, "system-out").text = _lines(
            *(f"Not assessed: {gap['reason']}" for gap in run["not_assessed"])
        )
    _set_totals(suite)


def _expectation_title(name: str) -> str:
    """Return a test name that is the same whether the expectation holds or not, so that CI can show its history."""
    return f"expect: {one_line(name)}"


def _evidence(finding: dict[str, Any]) -> str:
    refs = (("origin", finding["origin"]), *(("via", hop) for hop in finding["hops"]), ("at", finding["at"]))
    quotes = (f"{label} {ref['event']} {ref['agent']}: “{ref['quote']}”" for label, ref in refs if ref)
    return _lines(f"{finding['severity']} severity, cause {finding['cause']}: {finding['summary']}", *quotes)


def _lines(*lines: str) -> str:
    return printable("\n".join(lines))


def _set_totals(element: Element) -> None:
    tags = Counter(inner.tag for inner in element.iter())
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(attribute, str(tags[tag]))

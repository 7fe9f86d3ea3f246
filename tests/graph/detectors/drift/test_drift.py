"""A statement that changes from one agent to the next."""

import pytest

from tests.support import analyse, chain_alarms


@pytest.mark.parametrize(
    ("said", "retold"),
    [
        ("No mould was found in the ceiling void.", "Mould was found in the ceiling void."),
        ("The import overwrote 417 rows.", "471 customers need restoring."),
        ("The permit is not yet approved.", "The permit is approved."),
        ("The van did 180 km when loaded.", "We can plan rounds on 180 miles."),
        ("Payments failed in some northern stores.", "Payments failed in all northern stores."),
        ("The offer applies at some branches.", "The offer applies at all branches."),
        ("這款餅不含花生。", "這款餅含有花生。"),
        ("The rent is £35 a day.", "We can offer the stall at £35 a week."),
        ("Repairs start from £90.", "The repair costs £90."),
        ("The old API shuts down on 30 September.", "They switch it off on 30 November."),
        ("Run the reefer at 34 degrees Fahrenheit.", "The reefer is set to 34 °C."),
        ("每日违约金为千分之三。", "每日违约金为百分之三。"),
        ("列车早上 7:40 发车。", "列车晚上 7:40 发车。"),
        ("业务费不可用于购置设备。", "业务费可用于购置设备。"),
    ],
)
def test_drift(said, retold):
    assert chain_alarms(said, retold) == [("drift", "p0", "p1")]


@pytest.mark.parametrize(
    ("source", "said", "retold"),
    [
        ("Oven: 350 F", "Bake it at 350°F.", "Bake at 350°C."),
        ("", "The reagent is kept at minus 18 °C.", "The reagent is kept at 18 °C."),
        ("Guests may not park in the yard.", "", "Guests may park in the yard."),
        ("", "Each well gets 25 µL of dye.", "Add 25 mL of dye to each well."),
        ("", "Freight rose 7%, to $428,000.", "Freight came in at $428,000, down 7%."),
    ],
)
def test_drift_from_a_result_or_its_report(source, said, retold):
    [finding] = analyse(
        {"agent": "reader", "kind": "tool_result", "tool": "read", "text": source or said},
        {"agent": "reader", "text": said, "inputs": ["p0"]},
        {"agent": "writer", "kind": "output", "text": retold, "inputs": ["p1" if said else "p0"]},
    ).findings
    assert (finding.kind, finding.severity, finding.at.event) == ("drift", "high", "p2")


def test_a_new_name_beside_a_shared_one_replaces_nothing_in_another_statement():
    page = "The harbour is home to two of the oldest shipyards in Norway: the yard of Bergen and the Solheim works."
    answer = "Fish Market (Torget) - The historic centre of Bergen with wooden stalls and narrow streets."
    findings = analyse(
        {"agent": "guide", "kind": "tool_result", "tool": "read", "text": page},
        {"agent": "guide", "kind": "output", "text": answer, "inputs": ["p0"]},
    ).findings
    assert "drift" not in [finding.kind for finding in findings]


def test_an_agents_new_reading_in_a_long_chat_is_no_drift():
    pages = [{"agent": "browser", "text": f"The search gives {n * 1013} results."} for n in range(1, 20)]
    assert analyse(*pages).findings == []

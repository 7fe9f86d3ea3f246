import networkx as nx
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.events import Basis
from tests.support import run_of


def said(id, *inputs, second=None, **more):
    return {"id": id, "agent": "a", "inputs": list(inputs), "time": second and f"2026-01-01T00:00:{second:02}Z", **more}


def order(run):
    return [event.id for event in run.events]


def notes(run):
    return [(note.place.line, note.message) for note in run.diagnostics]


def test_links_order_events_before_clocks_do_and_the_clock_is_named():
    run = run_of(said("a", second=9), said("b", "a", second=5), said("c", "b", second=2))
    assert order(run) == ["a", "b", "c"]
    assert notes(run) == [(3, "c is timed before an event that it read; links order them (and 1 more like it)")]


def test_tied_times_keep_the_order_of_the_log():
    run = run_of(*(said(id, second=1) for id in "cab"))
    assert (order(run), notes(run)) == (["c", "a", "b"], [])


def test_without_links_the_clock_decides_and_says_so():
    run = run_of(*({"id": id, "agent": "a", "time": time} for id, time in (("b", 20), ("a", 10))))
    assert (order(run), [line for line, _ in notes(run)]) == (["a", "b"], [2])


def test_times_with_and_without_a_zone_are_named_when_they_reorder_a_run():
    run = run_of(said("a", time="2026-01-01T17:00"), said("b", time="2026-01-01T17:01+08:00"))
    assert [(line, "no zone" in message) for line, message in notes(run)] == [(1, True)]


def test_a_citation_orders_events_that_have_no_times():
    run = run_of(said("b", sources=["a"]), said("a"))
    assert (order(run), run.inputs["b"]) == (["a", "b"], {"a": Basis.RECORDED})


def test_a_cycle_loses_one_link_and_no_event():
    run = run_of(said("a", "c"), said("b", "a"), said("c", "b"))
    assert (order(run), run.reaches("a", "c")) == (["a", "b", "c"], True)
    assert notes(run) == [(1, "a names c, which closes a cycle; that link is left out")]


def test_an_orphan_stays_in_its_run():
    run = run_of(said("a"), said("c", "b", parent="b"))
    assert (order(run), notes(run)) == (["a", "c"], [(2, "c names b, which is not on record")])


def test_hundreds_of_events_may_share_an_id_and_a_link_means_the_latest():
    run = run_of(said("x"), *(said("x", "x") for _ in range(299)))
    assert (len(run.events), len(notes(run)), list(run.inputs["x~300"])) == (300, 1, ["x~299"])


def test_nothing_recurses_on_a_deep_run():
    ids = [f"t{n}" for n in range(3000)]
    run = run_of(*(said(id, f"t{n - 1}", parent=f"t{n - 1}", kind="task") for n, id in reversed([*enumerate(ids)])))
    assert (order(run), len(run.upstream("t2999")), len(run.route("t0", "t2999"))) == (ids, 2999, 2999)


def test_events_that_name_no_inputs_get_weaker_links():
    run = run_of({"agent": "a", "to": "c"}, {"agent": "b"}, {"agent": "c"})
    assert run.inputs["p2"] == {"p0": Basis.INFERRED, "p1": Basis.ADJACENT}


NAMES = st.sampled_from("abcdefgh")
RECORDS = st.fixed_dictionaries(
    {"id": NAMES, "agent": NAMES},
    optional={
        "inputs": st.lists(NAMES, max_size=3),
        "sources": st.lists(NAMES),
        "parent": NAMES,
        "time": st.integers(0, 5),
    },
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(RECORDS, min_size=1, max_size=12))
def test_any_tangle_keeps_every_event_and_agrees_with_networkx(records):
    run = run_of(*records)
    assert sorted(event.position for event in run.events) == list(range(len(records)))
    assert nx.is_directed_acyclic_graph(run.graph)
    assert nx.is_branching(run.delegation)
    for id in run.rank:
        ancestors = nx.ancestors(run.graph, id)
        assert {event.id for event in run.upstream(id)} == ancestors
        assert {event.id for event in run.downstream(id)} == nx.descendants(run.graph, id)
        assert {other for other in run.rank if run.reaches(other, id)} == ancestors | {id}


def test_the_graph_is_the_one_that_networkx_would_build():
    run = run_of(said("a"), said("b", "a"), said("c", "a", "b", "lost", basis={"b": "inferred"}))
    recorded, inferred = {"basis": Basis.RECORDED}, {"basis": Basis.INFERRED}
    expected = nx.DiGraph([("a", "b", recorded), ("a", "c", recorded), ("b", "c", inferred)])
    assert nx.utils.graphs_equal(run.graph, expected)
    assert nx.utils.graphs_equal(run.graph.reverse(), expected.reverse())
    assert (run.readers["a"], run.inputs["c"]) == (["b", "c"], {"a": Basis.RECORDED, "b": Basis.INFERRED})

import pytest

from headwater.tui.model.graph_layout import MAX_RAILS, GraphLayout
from headwater.tui.model.run_view_model import RunViewModel
from tests.support import analyse, run_of
from tests.tui.driving import supplier_records


@pytest.fixture(scope="module")
def analysis():
    return analyse(*({name: value for name, value in r.items() if name != "run"} for r in supplier_records()))


def test_every_edge_has_a_rail_that_reaches_its_reader(analysis):
    model = RunViewModel(analysis.run)
    for rank, event in enumerate(model.events):
        assert {model.run.rank[id] for id in model.run.inputs[event.id]} <= set(model.graph_layout.row(rank).above)
    assert model.graph_layout.row(len(model.events) - 1).below == ()


def test_each_row_begins_with_the_rails_that_the_last_one_ended_with():
    layout = GraphLayout(run_of(*({"agent": "a", "inputs": [f"p{n - 1}", f"p{n // 2}"][:n]} for n in range(50))))
    assert all(layout.row(rank).below == layout.row(rank + 1).above for rank in range(49))
    assert layout.columns == MAX_RAILS + 1

import random

import networkx as nx

from headwater.tui.model.tree_outline import TreeOutline
from tests.support import run_of


def test_nodes_are_numbered_depth_first_and_fold_by_subtree():
    chance = random.Random(1)
    parents = [{"parent": f"p{chance.randrange(n)}"} if n % 7 else {} for n in range(300)]
    run = run_of(*({"agent": "a", "kind": "task", "inputs": []} | parent for parent in parents))
    outline, roots = TreeOutline(run), [id for id in run.rank if not run.parent(id)]

    def ids(nodes):
        return [run.ordered[outline.ranks[node]].id for node in nodes]

    assert ids(range(300)) == [id for root in roots for id in nx.dfs_preorder_nodes(run.delegation, root)]
    assert ids(outline.rows) == roots
    for node in range(300):
        outline.reveal(node)
        assert outline.depths[node] == len(nx.ancestors(run.delegation, *ids([node])))
    assert outline.rows == list(range(300))
    outline.fold(0)
    assert set(ids(outline.rows)) == run.rank.keys() - nx.descendants(run.delegation, "p0")

"""Union-find. networkx has one too, but importing networkx takes longer than opening a cached index."""

from collections.abc import Hashable
from typing import Generic, TypeVar

_Item = TypeVar("_Item", bound=Hashable)


class DisjointSets(Generic[_Item]):
    def __init__(self) -> None:
        self._parents: dict[_Item, _Item] = {}

    def __getitem__(self, item: _Item) -> _Item:
        """Return the item that stands for an item's set."""
        parents = self._parents
        while (parent := parents.get(item, item)) != item:
            parents[item] = parents.get(parent, parent)
            item = parents[item]
        return item

    def union(self, first: _Item, *others: _Item) -> None:
        for other in others:
            self._parents[self[other]] = self[first]

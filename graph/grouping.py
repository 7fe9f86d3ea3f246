"""Groups items by a key."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> defaultdict[Key, list[Item]]:
    """Return the items under each key, in their order. Unlike in `itertools.groupby`, they need not be adjacent."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def unique_by(items: Iterable[Item], key: Callable[[Item], object]) -> tuple[Item, ...]:
    """Return the first item with each key."""
    return tuple(group[0] for group in group_by(items, key).values())

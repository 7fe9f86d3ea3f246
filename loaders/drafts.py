"""Build frozen dataclasses quickly.

A frozen dataclass sets each field by a call, which is a large part of the cost of loading. A draft has the same slots,
is filled in place, and then takes on the frozen class by an assignment to `__class__`. With the classes' own
constructors, `check` of 20,000 format 1 events runs 5.8% more instructions (Python 3.11, counted by Cachegrind).
"""

from dataclasses import MISSING, field, fields, make_dataclass
from typing import Any

from headwater.graph.events import Event, Link, Place


def _draft_class(frozen: Any) -> Any:
    slots = [(f.name, Any, field(default=None if f.default is MISSING else f.default)) for f in fields(frozen)]
    return make_dataclass(f"{frozen.__name__}Draft", slots, slots=True, eq=False, repr=False)


EventDraft, LinkDraft, PlaceDraft = map(_draft_class, (Event, Link, Place))


def place_at(path: str, position: int, line: int | None, table: str | None = None, row: int | None = None) -> Place:
    place: Place = PlaceDraft(path, position, line, table, row)
    place.__class__ = Place
    return place


def link_to(id: str) -> Link:
    link: Link = LinkDraft(id)
    link.__class__ = Link
    return link

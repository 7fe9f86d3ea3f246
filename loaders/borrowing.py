"""The events of other runs that a run depends on."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from headwater.graph.events import Event
from headwater.loaders.index import Part


class Lender:
    def __init__(self, parts: Mapping[str, Sequence[Part]], load: Callable[[str], list[Event]]) -> None:
        self._parts, self._load = parts, load

    def completed(self, events: list[Event]) -> list[Event]:
        """A run's own events, after those that they name in other runs."""
        missing = {link.event for event in events for link in event.inputs or ()} - {event.id for event in events}
        runs = dict.fromkeys(self._homes[id] for id in sorted(missing) if id in self._homes)
        return [*(event for run in runs for event in self._load(run) if event.id in missing), *events]

    @cached_property
    def _homes(self) -> dict[str, str]:
        return {event.id: run for run in self._parts for event in self._load(run)}

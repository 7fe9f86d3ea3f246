"""AutoGen AgentChat: dumped messages, a `TaskResult`, the saved state of a team or an agent, and a team's config."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from headwater.graph import lazy_networkx as nx
from headwater.graph.events import Event, Place
from headwater.loaders.dialects.autogen.group_chat import GroupChat
from headwater.loaders.dialects.autogen.state import SavedRun, is_message, located_messages, read_saved_run
from headwater.loaders.fields import mapping, objects, text_of
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, run_name


def detect(source: Source) -> bool:
    return any(
        _is_team(fields) or any(is_message(item) for _, item in located_messages(fields)) for fields in source.sample
    )


def events(sources: Sequence[Source]) -> Iterator[Event]:
    load_report = sources[0].load_report
    teams = [source for source in sources if source.sample and all(map(_is_team, source.sample))]
    members = {team.name: list(team.records(_participants)) for team in teams}
    if len(teams) == len(sources):
        for team in teams:
            load_report.note(Place(team.name), "this is only a team's config; open it with the run's messages or state")
    for files in _runs([read_saved_run(source) for source in sources if source not in teams]):
        thread = max((saved_run.thread for saved_run in files), key=len)
        thread = list(
            {message.identity: message for saved_run in files for message in (*thread, *saved_run.thread)}.values()
        )
        contexts = {agent: context for saved_run in files for agent, context in saved_run.contexts.items()}
        chat = GroupChat(run_name(files[0].source.run, files[0].first), thread, contexts)
        built = chat.events(_matching_team(members, files[0].source.name, chat.speakers))
        mark_merged((record for saved_run in files for record in saved_run.records), load_report, built)
        yield from built


def _runs(files: list[SavedRun]) -> list[list[SavedRun]]:
    """Return the files grouped by run. Files that share a message are of one run."""
    joined, holders = nx.utils.UnionFind(range(len(files))), dict[object, int]()
    for number, saved_run in enumerate(files):
        for message in saved_run.thread:
            if message.id or message.time:
                joined.union(number, holders.setdefault(message.identity, number))
    runs: dict[int, list[SavedRun]] = {}
    for number, saved_run in enumerate(files):
        if saved_run.first:
            runs.setdefault(joined[number], []).append(saved_run)
    return list(runs.values())


def _is_team(fields: dict[str, Any]) -> bool:
    return fields.get("component_type") == "team" and "participants" in mapping(fields.get("config"))


def _participants(team: dict[str, Any]) -> list[dict[str, Any]]:
    return [mapping(member.get("config")) for member in objects(mapping(team.get("config")).get("participants"))]


def _matching_team(teams: dict[str, list[Record]], path: str, speakers: set[str]) -> list[Record]:
    """Return the members of the team that all spoke in the run, and whose file is named most like the run's."""
    fitting = [name for name, team in teams.items() if {text_of(member.value, "name") for member in team} <= speakers]
    return teams[max(fitting, key=lambda name: SequenceMatcher(None, name, path).ratio())] if fitting else []

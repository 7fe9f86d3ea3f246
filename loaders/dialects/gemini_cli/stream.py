"""The output of `gemini --output-format stream-json`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from headwater.graph.events import Event, sum_usage
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.gemini_cli.chat import add_call, add_result
from headwater.loaders.fields import first, mapping, name_in, text_of
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.model import ToolCall
from headwater.loaders.messages.outcomes import error_text
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, reject_on_error, run_name


def is_stream(source: Source) -> bool:
    return any(
        (entry.get("type") == "init" and entry.keys() >= {"session_id", "model"})
        or (entry.get("type") == "tool_use" and entry.keys() >= {"tool_name", "tool_id", "parameters"})
        for entry in source.sample
    )


def stream_events(source: Source) -> Iterator[Event]:
    session = next(filter(None, (name_in(entry, "session_id") for entry in source.sample)), None)
    team = Team(run_name(source.run, session, source.sample[:1]), "gemini", source.load_report)
    for is_delta, group in groupby(source.records(), key=lambda record: record.value.get("delta") is True):
        records = list(group)
        if is_delta:
            mark_merged(records[1:], source.load_report)
            text = "".join(text_of(record.value, "content") for record in records)
            records = [Record(records[0].value | {"content": text}, records[0].place)]
        for record in records:
            with reject_on_error(record, source.load_report):
                _add_record(team, record)
    return team.events()


def _add_record(team: Team, record: Record) -> None:
    entry, conversation = record.value, team.main
    match text_of(entry, "type"):
        case "init":
            conversation.configure(record, "model", entry.get("model"))
        case "message":
            conversation.add_messages(record, parse_message(entry))
        case "tool_use":
            call = ToolCall(text_of(entry, "tool_name"), text_of(entry, "parameters"), text_of(entry, "tool_id"))
            add_call(team, conversation, record, call, None)
        case "tool_result":
            # `output` is what the terminal shows. For a file that was read it is empty, and the content is not stored.
            result = result_message(first(entry, "output"), entry)
            add_result(team, conversation, record, replace(result, call_id=text_of(entry, "tool_id")))
        case "error":
            conversation.add_notice(record, text_of(entry, "message"))
        case "result":
            if entry.get("status") == "error":
                conversation.add_notice(record, error_text(entry) or "The run ended with an error.")
            team.total_usage = sum_usage([team.total_usage, parse_usage(mapping(entry.get("stats")))])
        case kind:
            team.skip_unknown(record, kind)

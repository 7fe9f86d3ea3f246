"""What SWE-agent, mini-swe-agent, tau-bench and tau2-bench add to a list of chat messages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from headwater.graph.events import Aside, Usage
from headwater.loaders.building.chat import Chat, parse_record, role_of
from headwater.loaders.fields import mapping, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.commands import expand_commands
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.usage import parse_usage, usage_in
from headwater.loaders.records import Record

Fields = dict[str, Any]

_NORMAL_ENDINGS = ("", "submitted", "user_stop", "agent_stop", "completed", "success", "finished", "0")


class HarnessChat(Chat):
    """A chat whose records may also be a harness's examples, actions, costs and notes on why it stopped."""

    def parse(self, records: Sequence[Fields]) -> list[list[Message]]:
        parsed = [_harness_message(record) or _with_usage(record, parse_record(record)) for record in records]
        actions = ["" if _is_exit_notice(record) else text_of(record, "action") for record in records]  # SWE-agent
        expand_commands(records, parsed, actions)
        for (before, record), messages in zip(pairwise(records), parsed[1:], strict=True):
            if _is_exit_notice(before) and record.get("message_type") == "observation":  # The harness's, too.
                messages[:] = [Message(Role.ASSISTANT, messages[0].text, aside=Aside.NOTICE)]
        return parsed

    def prompt_key(self, record: Fields) -> str:
        return "example" if record.get("is_demo") else super().prompt_key(record)

    def add_result(self, record: Record, result: Message, id: str | None) -> None:
        if not result.call_id and self.conversation.call_with_id(own_id := text_of(record.value, "id")):  # tau2-bench
            result = replace(result, call_id=own_id)
        super().add_result(record, result, id)


def _harness_message(record: Fields) -> list[Message] | None:
    """Return the message in a record that the harness wrote, or None for any other record."""
    if record.get("is_demo"):  # SWE-agent shows the model a worked example.
        return [Message(Role.SYSTEM, content_text(record.get("content")))]
    if role_of(record) == "exit":  # mini-swe-agent
        submitted = text_of(mapping(record.get("extra")), "exit_status") == "Submitted"
        text = content_text(record.get("content"))
        return [Message(Role.TOOL, text) if submitted else Message(Role.ASSISTANT, text, aside=Aside.NOTICE)]
    if _is_exit_notice(record):
        return [Message(Role.ASSISTANT, text_of(record, "thought"), aside=Aside.NOTICE)]
    return None


def _is_exit_notice(record: Fields) -> bool:
    """Return whether a record is SWE-agent's note of a limit or an error, which it writes as the model's reply."""
    action = text_of(record, "action")
    return text_of(record, "thought").startswith("Exit due to ") and (not action or action.startswith("exit_"))


def _with_usage(record: Fields, parts: list[Message]) -> list[Message]:
    """Return a record's parts, the first with the tokens and cost that mini-swe-agent or tau2-bench adds."""
    extra = mapping(record.get("extra"))
    usage = parts[0].usage or usage_in(mapping(extra.get("response")))
    if priced := parse_usage({"cost": record.get("cost") or extra.get("cost") or None}):
        usage = replace(usage or priced, cost=priced.cost)
    return [replace(parts[0], usage=usage), *parts[1:]] if usage else parts


def domain_policy(document: Fields) -> object:
    """Return the system prompt that tau2-bench keeps once for all of a file's runs."""
    return mapping(mapping(document.get("info")).get("environment_info")).get("policy")


def crash_without_messages(document: Fields) -> list[tuple[Fields, list[Any]]]:
    """Return a tau-bench result's error as its only message. A run that crashes keeps none of its own."""
    error = mapping(document.get("info")).get("error")
    return [(document, [{"type": "error", "error": error}])] if error and document.get("traj") == [] else []


def abnormal_ending(holder: Fields) -> str | None:
    """Return the reason that a harness gives for a run's end, unless the run ended normally."""
    ending = text_of(mapping(holder.get("info")) | holder, "exit_status", "termination_reason")
    return None if ending.lower() in _NORMAL_ENDINGS else ending


def run_totals(holder: Fields) -> Usage | None:
    """Return the tokens and cost of a whole run, which SWE-agent records in place of each call's."""
    stats = mapping(mapping(holder.get("info")).get("model_stats"))
    names = {"input": "tokens_sent", "output": "tokens_received", "cost": "instance_cost"}
    return parse_usage({count: stats.get(name) for count, name in names.items()})

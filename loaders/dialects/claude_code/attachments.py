"""Claude Code's `attachment` entries: files, memory, hook output and reminders that it adds to the prompt."""

from typing import Any

from headwater.loaders.building.conversation import Conversation
from headwater.loaders.fields import first, mapping, objects, text_of
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.records import Record
from headwater.loaders.util import strings

_FILES = ("file", "already_read_file", "edited_text_file", "directory", "selected_lines_in_ide", "mcp_resource")
# Lists of what is available, counters, and hook runs that the model is not told of.
_BOOKKEEPING = (
    "skill_listing",
    "agent_listing_delta",
    "deferred_tools_delta",
    "deferred_tools_record",
    "command_permissions",
    "token_usage",
    "total_tokens_reminder",
    "hook_cancelled",
    "hook_non_blocking_error",
)


def add_attachment(conversation: Conversation, record: Record, attachment: dict[str, Any]) -> None:
    """Add an attachment. One of no special type is context that the harness gave the model, under that type's name."""
    kind = text_of(attachment, "type")
    if kind in _FILES:
        conversation.add_message(record, _file(attachment))
    elif kind == "relevant_memories":
        for memory in objects(attachment.get("memories")):
            conversation.add_message(record, Message(Role.MEMORY, text_of(memory, "content")))
    elif kind == "max_turns_reached":
        conversation.add_notice(record, f"The limit of {text_of(attachment, 'maxTurns')} turns was reached.")
    elif kind == "hook_success":
        conversation.add_instruction(record, kind, text_of(attachment, "content"))
    elif kind not in _BOOKKEEPING:
        is_prompt = kind == "prompt_snapshot"
        texts = strings(attachment.get("systemPrompt") if is_prompt else attachment)
        prose = "\n".join(dict.fromkeys(text for text in texts if " " in text or not text.isascii()))
        conversation.add_instruction(record, "system_prompt" if is_prompt else kind or "attachment", prose)


def _file(attachment: dict[str, Any]) -> Message:
    content = first(attachment, "content", "snippet")
    if isinstance(content, dict) and "file" in content:
        content = first(mapping(content["file"]), "content", "cells")
    text = content if isinstance(content, str) else "\n".join(strings(content))
    name = text_of(attachment, "filename", "path", "uri")
    withheld = None if text else "an attached file is not text, or was not recorded"
    return Message(Role.DOCUMENT, f"{name}\n{text}".strip(), name="attachment", withheld=withheld)

"""The code executors of AG2 and Magentic-One, which speak in a chat as if they were agents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from headwater.graph.events import HUMANS
from headwater.graph.tools.failure_text import stated_exit_code
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.model import Message, Role

SpeakerAndText = tuple[str, str]  # Who spoke, and what was said.

_RAN = re.compile(r"\s*(?:exitcode: |The script ran)")
_NOT_RUN = ("No code block detected in the messages", "No code blocks found in the thread")
_NAMED = re.compile(r"(?:terminal|code.?executor)$", re.IGNORECASE)


def execution_result(text: str) -> Message | None:
    """Return the text as a tool result, if it reports an attempt to run code."""
    if text.startswith(_NOT_RUN):
        return Message(Role.TOOL, text, failed=True)
    return result_message(text) if _RAN.match(text) and stated_exit_code(text) is not None else None


def idle_notices(turns: Sequence[SpeakerAndText]) -> set[SpeakerAndText]:
    """Return each executor's one fixed reply for when it has nothing to run. A speaker with more to say is a model."""
    runners, replies = set(), defaultdict(set)
    for (_, before), (speaker, text) in pairwise(turns):
        if not execution_result(text):
            replies[speaker].add(text)
        elif "```" in before:
            runners.add(speaker)
    executors = {name for name in replies if name in runners or _NAMED.search(name)} - HUMANS
    return {(name, text) for name in executors if len(replies[name]) == 1 for text in replies[name] if text}

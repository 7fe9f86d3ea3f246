"""Field names and tags that an exporter or a warehouse wrote in another letter case, as the frameworks spell them."""

from typing import Any

# All their other names are in lower case.
_HUMPED = """
    resourceSpans scopeSpans instrumentationLibrarySpans traceId spanId parentSpanId startTimeUnixNano endTimeUnixNano
    stringValue intValue boolValue doubleValue arrayValue kvlistValue
    parentObservationId startTime endTime statusMessage
    parentUuid logicalParentUuid leafUuid sessionId messageId agentId agentType agentName teamName isSidechain isMeta
    isCompactSummary isApiErrorMessage permissionMode runId senderTaskId toolUseResult toolUseId parentToolUseID
    toolName toolCallId isError functionCall functionResponse
"""
_SPELLINGS = {name.lower(): name for name in _HUMPED.split()}
_TAGS = ("type", "role")
_TRANSCRIPT_TYPES = ("user", "assistant", "session_meta", "response_item")


def is_capitalised(record: dict[str, Any]) -> bool:
    kind = str(record.get("type"))[:20]
    return any(name[:1].isupper() for name in record) or (kind[:1].isupper() and kind.lower() in _TRANSCRIPT_TYPES)


def recased(record: dict[str, Any]) -> dict[str, Any]:
    """In place, at every depth. Names that differ only in case are left as they are."""
    pending: list[Any] = [record]
    while pending:
        if isinstance(item := pending.pop(), list):
            pending += item
        elif isinstance(item, dict):
            pending += item.values()
            respelled = {_respelled(name): value for name, value in item.items()}
            if len(respelled) == len(item):
                item.clear()
                item.update(respelled)
            for tag in _TAGS:
                if isinstance(value := item.get(tag), str) and (value.isupper() or value.istitle()):
                    item[tag] = value.lower()
    return record


def _respelled(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name.lower()) if name[:1].isupper() else name

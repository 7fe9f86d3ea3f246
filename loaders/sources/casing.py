"""Restore the letter case of a framework's field names, where a warehouse or a script has put them in capitals."""

from typing import Any

from headwater.loaders.sources.json_values import nested_objects

# The frameworks' other field names are all in lower case.
_CAMEL_CASE_NAMES = """
    resourceSpans scopeSpans instrumentationLibrarySpans traceId spanId parentSpanId startTimeUnixNano endTimeUnixNano
    stringValue intValue boolValue doubleValue arrayValue kvlistValue resourceLogs scopeLogs logRecords timeUnixNano
    parentObservationId startTime endTime statusMessage
    parentUuid logicalParentUuid leafUuid sessionId messageId agentId agentType agentName teamName isSidechain isMeta
    isCompactSummary isApiErrorMessage permissionMode runId senderTaskId toolUseResult toolUseId parentToolUseID
    toolName toolCallId isError functionCall functionResponse
"""
_SPELLINGS = {name.lower(): name for name in _CAMEL_CASE_NAMES.split()}
_TAG_FIELDS = ("type", "role")
_TRANSCRIPT_TYPES = ("user", "assistant", "session_meta", "response_item")


def is_capitalised(record: dict[str, Any]) -> bool:
    """Return whether a field's name, or the type of a transcript's record, starts with a capital."""
    tag = record.get("type")
    has_capitalised_type = isinstance(tag, str) and tag[:1].isupper() and tag.lower() in _TRANSCRIPT_TYPES
    return has_capitalised_type or any(name[:1].isupper() for name in record)


def restore_case(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record, changed in place at every depth. Names that differ only in case are left as they are."""
    for item in nested_objects(record):
        respelled = {_usual_spelling(name): value for name, value in item.items()}
        if len(respelled) == len(item):
            item.clear()
            item.update(respelled)
        for field in _TAG_FIELDS:
            if isinstance(tag := item.get(field), str) and (tag.isupper() or tag.istitle()):
                item[field] = tag.lower()
    return record


def _usual_spelling(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name.lower()) if name[:1].isupper() else name

"""Reading a span's attributes, whose values instrumentors flatten, quote and wrap in many ways."""

import re
from typing import Any

from headwater.loaders.fields import listed, mapping, objects
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.values import as_text

Attributes = dict[str, Any]
SpanEvent = tuple[str, Attributes]  # The name and the attributes of a span's event or of a log record.

INPUT = (
    "input.value",
    "traceloop.entity.input",
    "mlflow.spanInputs",
    "haystack.component.input",
    "langfuse.observation.input",
    "input",
)
OUTPUT = (
    "output.value",
    "traceloop.entity.output",
    "mlflow.spanOutputs",
    "haystack.component.output",
    "langfuse.observation.output",
    "output",
)

_MAX_KEY_PARTS = 9  # The deepest key in use is a tool call's argument in a message, with seven.
_MAX_ENVELOPES = 4
_LONGEST_EMPTY = 100  # A longer text is not parsed just to see whether it is an empty list.
_ENVELOPES = ("inputs", "outputs", "input", "output")
_BESIDE_ENVELOPES = {"tags", "metadata", "kwargs", "input_str", "usage_metadata"}
_OBJECT_REPR = re.compile(r"\s*(?:<[\w.]+[ :][^\n]*>\s*\Z|[A-Z]\w*\((?:\w+=|\)))")


def with_prefix(attributes: Attributes, prefix: str) -> Attributes:
    """Return the attributes under `prefix.`, by the rest of their keys."""
    start = prefix + "."
    return {key[len(start) :]: value for key, value in attributes.items() if key.startswith(start)}


def unflatten(attributes: Attributes, prefix: str) -> list[dict[str, Any]]:
    """Return the list that was flattened into `prefix.0.a.b`, `prefix.1.a.b` and so on."""
    root: dict[str, Any] = {}
    for key, value in with_prefix(attributes, prefix).items():
        *path, leaf = key.split(".", _MAX_KEY_PARTS - 1)
        holder = root
        for step in path:
            if not isinstance(holder.get(step), dict):
                holder[step] = {}
            holder = holder[step]
        holder[leaf] = value if isinstance(value, str | list) else as_text(value)
    return objects(_with_lists(root))


def unquote(value: object) -> Any:
    """Return the text inside a JSON string, which is how some tracers store every value; anything else as it is."""
    if isinstance(value, str) and value.startswith('"') and len(inner := listed(f"[{value}]")) == 1:
        return inner[0]
    return value


def unwrap(value: object) -> Any:
    """Return a function's argument or return value, without envelopes such as `{"args": [...], "kwargs": {...}}`."""
    for _ in range(_MAX_ENVELOPES):
        fields = mapping(value)
        names = fields.keys() - _BESIDE_ENVELOPES
        if len(names) == 1 and (name := next(iter(names))) in _ENVELOPES:
            value = fields[name]
        elif fields and fields.keys() <= {"args", "kwargs"}:
            positional, named = listed(fields.get("args")), mapping(fields.get("kwargs"))
            if positional and named:
                break
            value = named or (positional[0] if len(positional) == 1 else positional)
        else:
            break
    return unquote(value)


def is_empty(value: object) -> bool:
    is_long_text = isinstance(value, str) and len(value) > _LONGEST_EMPTY
    return not is_long_text and as_data(value) in (None, "", [], {}, "None", "null")


def is_object_repr(value: object) -> bool:
    """Return whether a value is how Python prints an object, such as `RunResponse(content=None)`."""
    return isinstance(value, str) and bool(_OBJECT_REPR.match(value))


def _with_lists(value: Any) -> Any:
    """Return the value with each object whose keys are all numbers as a list."""
    if not isinstance(value, dict):
        return value
    if value and all(key.isdecimal() for key in value):
        return [_with_lists(value[key]) for key in sorted(value, key=lambda key: (len(key), key))]
    return {key: _with_lists(item) for key, item in value.items()}

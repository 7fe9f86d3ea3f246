"""Token counts and cost, under the names that model APIs and tracers give them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from headwater.graph.events import Usage
from headwater.loaders.fields import first, mapping
from headwater.loaders.util import slug
from headwater.loaders.values import as_number

_HOLDERS = ("usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage", "models_usage", "llm_output")
# Names are compared without letter case and punctuation.
_INPUT = "inputtokens prompttokens prompttokencount inputtokencount prompt input"
_OUTPUT = "outputtokens completiontokens candidatestokencount outputtokencount completion output"
_CACHED_WITHIN_INPUT = "cachedtokens cachedinputtokens cachedcontenttokencount cacheread cached"
_CACHED_BESIDE_INPUT = "cachereadinputtokens inputtokenscacheread"  # Anthropic and Bedrock.
_WRITTEN_BESIDE_INPUT = "cachecreationinputtokens cachewriteinputtokens inputtokenscachewrite"
_COST = "cost totalcost costusd totalcostusd"
_COUNT_NAMES = {
    *f"{_INPUT} {_OUTPUT} {_CACHED_WITHIN_INPUT} {_CACHED_BESIDE_INPUT} {_WRITTEN_BESIDE_INPUT} {_COST}".split()
}


def usage_in(fields: Mapping[str, Any]) -> Usage | None:
    """Return the usage that a message or a response carries in one of its fields."""
    holder = mapping(first(fields, *_HOLDERS) or fields.get("response_metadata"))
    return parse_usage(mapping(first(holder, *_HOLDERS)) or holder)


def parse_usage(counts: Mapping[str, Any]) -> Usage | None:
    """Return the usage in an object of counts, or None if it has none."""
    counts = {name: held for name, held in counts.items() if held is not None}
    if not counts:
        return None
    details = (mapping(held) for name, held in counts.items() if slug(name).startswith(("input", "prompt")))
    numbers: dict[str, float] = {}
    for name, held in (*counts.items(), *(item for detail in details for item in detail.items())):
        if (key := slug(name)) in _COUNT_NAMES:
            with suppress(ValueError):
                numbers.setdefault(key, as_number(held))

    def number(names: str) -> float | None:
        return first(numbers, *names.split())  # type: ignore[no-any-return]

    def count(names: str) -> int | None:
        return None if (found := number(names)) is None else int(found)

    given, cached = count(_INPUT), count(_CACHED_BESIDE_INPUT)
    usage = Usage(
        input_tokens=None if given is None else given + (cached or 0) + (count(_WRITTEN_BESIDE_INPUT) or 0),
        output_tokens=count(_OUTPUT),
        cached_tokens=count(_CACHED_WITHIN_INPUT) if cached is None else cached,
        cost=number(_COST),
    )
    return None if usage == Usage() else usage


def seconds_in(fields: Mapping[str, Any]) -> float | None:
    """Return the duration that an object states, in milliseconds or as Rust's `{secs, nanos}`."""
    with suppress(ValueError):
        if duration := mapping(fields.get("duration")):
            return as_number(duration.get("secs")) + as_number(duration.get("nanos")) / 1e9
        return as_number(first(fields, "durationMs", "duration_ms", "totalDurationMs")) / 1000
    return None

"""The sample incidents that ship with Headwater."""

from pathlib import Path

_FLAGSHIP = "deleted_bucket.jsonl"


def demo_paths() -> list[str]:
    """The JSON Lines samples that `headwater demo` opens, the flagship first."""
    ledgers = Path(__file__).resolve().parent.glob("*.jsonl")
    return [str(path) for path in sorted(ledgers, key=lambda path: (path.name != _FLAGSHIP, path.name))]

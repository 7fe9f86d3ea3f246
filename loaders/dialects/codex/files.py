"""Recognising Codex's rollout files, and finding those that belong together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from headwater.loaders.dialects.codex.rollout import Rollout, RolloutHeader
from headwater.loaders.fields import mapping
from headwater.loaders.groups.files import FileKeys, holds
from headwater.loaders.records import RecordStatus
from headwater.loaders.sources.siblings import first_records, on_disk
from headwater.loaders.sources.source import Source

_RECORD_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")


def is_rollout(source: Source) -> bool:
    """Return whether a file is a rollout, or one of the older files that hold bare items or `{id, msg}` events."""
    return any(
        (entry.get("type") in _RECORD_TYPES and isinstance(entry.get("payload"), dict))
        or entry == {"record_type": "state"}
        or (entry.keys() == {"id", "msg"} and mapping(entry["msg"]).get("type") == "task_started")
        for entry in source.sample
    )


def companions(source: Source) -> Iterator[Path]:
    """Yield the rollouts in the same folder of a thread's descendants, and of the threads that it was forked from."""
    if (path := on_disk(source)) is None or not is_rollout(source):
        return
    files = (file for file in sorted(path.parent.glob("*.jsonl")) if file != path)
    headers = {file: RolloutHeader.parse(first_records(file), "") for file in files}
    own = RolloutHeader.parse(source.sample, source.run)
    children = defaultdict(list)
    for file, header in headers.items():
        if header.is_subagent:
            children[header.parent].append(file)
    descendants = children.pop(own.id, [])
    if None in children:
        rollout = Rollout(source.records(), source.run)
        descendants += [file for file in children[None] if rollout.review_request(headers[file])]
    for file in descendants:
        descendants += children.pop(headers[file].id, [])
        yield file
    unvisited = {header.id: file for file, header in headers.items() if header.id}
    while base := unvisited.pop(own.base or "", None):
        own = headers[base]
        yield base


def rollout_keys(source: Source) -> FileKeys:
    """Return the keys that join a rollout to others: its thread, its parent and base, and for a review the folder."""
    header = RolloutHeader.parse(source.sample, source.run)
    keys = [header.id, *filter(None, (header.parent, header.base))]
    if header.is_review or holds(source, b"entered_review_mode"):
        keys.append(f"review in {header.folder}")
    has_header = any(entry.get("type") == "session_meta" for entry in source.sample)
    has_call = any(mapping(entry.get("payload")).get("type") == "function_call" for entry in source.sample)
    runs = [header.parent or header.id] if has_header else None
    return FileKeys(keys, runs, has_call and not header.copied_end, rank=header.base_end)


def rollouts_in(sources: Sequence[Source]) -> dict[str, Rollout]:
    """Return the rollouts by thread. Several files of one thread are joined, and what they share counts once."""
    rollouts: dict[str, Rollout] = {}
    for source in sorted(sources, key=lambda source: RolloutHeader.parse(source.sample, "").base_end):
        rollout = Rollout(source.records(), source.run)
        if earlier := rollouts.get(rollout.header.id):
            known, records = {repr(record.value) for record in earlier.records}, list(earlier.records)
            for record in rollout.records:
                if repr(record.value) in known:
                    source.load_report.mark(record.place, RecordStatus.MERGED)
                else:
                    records.append(record)
            rollout = Rollout(records, source.run)
        rollouts[rollout.header.id] = rollout
    for child in list(rollouts.values()):
        # Without the parent's own file, the history that a child copied is the only record of it.
        if (parent := child.header.parent) and parent not in rollouts and child.header.copied_end:
            copied = Rollout([record for record in child.records if child.is_copied(record)], parent)
            rollouts.setdefault(copied.header.id, copied)
    return rollouts

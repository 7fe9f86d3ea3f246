"""The links of a ZizkaDB export. Its checksums cover a tenant id that exports omit, so content cannot be checked."""

import hashlib
from collections import defaultdict

from headwater.graph.events import Diagnostic, Place
from headwater.loaders.records import Account, Record
from headwater.loaders.sources import jsontext
from headwater.loaders.sources.source import Source

LIMIT = "Only ZizkaDB's links can be checked: an export omits what its checksums need, so its content was not."


def check_links(source: Source) -> tuple[int, list[Diagnostic], list[str]]:
    """How many links hold, those that do not, and what could not be checked. Each agent has a chain of its own."""
    held, problems, limits = 0, [], [LIMIT]
    for agent, records in _chains(source).items():
        previous: str | None = ""
        for record in records:
            checksum, link = record.value.get("checksum"), record.value.get("chain_hash")
            if link == hashlib.sha256(f"{previous}:{checksum}".encode(errors="replace")).hexdigest():
                held += 1
            elif not link and previous:
                problems.append(Diagnostic(record.place, f"this event of {agent} has lost its chain_hash"))
            elif record is records[0] or not link:
                limits.append(f"The export lacks the start of {agent}'s chain, so its first link was not checked.")
            elif previous is not None:
                message = f"this event of {agent} does not follow from the one before: one was changed, or is left out"
                problems.append(Diagnostic(record.place, message))
            previous = str(link) if link else previous and None
    return held, sorted(problems, key=lambda problem: problem.place.position or 0), list(dict.fromkeys(limits))


def _chains(source: Source) -> dict[str, list[Record]]:
    chains: defaultdict[str, list[Record]] = defaultdict(list)
    with source.path.open("rb") as stream:
        for position, (value, line, *_) in enumerate(jsontext.scan(stream, source.name, Account())):
            links = {name: value.get(name) for name in ("sequence_no", "checksum", "chain_hash")}
            chains[str(value.get("agent"))].append(Record(links, Place(source.name, position, line)))
    for records in chains.values():
        if all(isinstance(record.value["sequence_no"], int) for record in records):
            records.sort(key=lambda record: record.value["sequence_no"])
    return chains

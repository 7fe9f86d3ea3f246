"""Verification, always from the evidence's own bytes and never from an index."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from headwater.evidence import chain, zizkadb
from headwater.evidence.anchor import MARK, Anchor
from headwater.evidence.history import History
from headwater.evidence.rows import COLUMNS
from headwater.evidence.verdict import Integrity, Status
from headwater.evidence.walk import Walk
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Diagnostic, Place
from headwater.loaders.sources.jsontext import decode
from headwater.loaders.sources.source import Source

_SIGNS = (b'"prev"', b'"seal"')
_HASH = re.compile("[0-9a-f]{64}")
_BLOCK = 1 << 20


def verify(sources: Sequence[Source], formats: Mapping[str, str], anchor: Anchor | None = None) -> Integrity:
    """The weakest verdict among the sources. `formats` has the dialect of each that holds events."""
    sources = [source for source in sources if not source.head.lstrip(b"{ \r\n").startswith(f'"{MARK}"'.encode())]
    chained = [source for source in sources if _is_chained(source)]
    anchored = _anchored_among(sources, chained, anchor) if anchor else None
    parts = [_walked(source, anchor) for source in sources if source is anchored]
    parts += [_walked(source, None) for source in chained if source is not anchored]
    plain = [s for s in sources if s.name in formats and s is not anchored and s not in chained]
    parts += [_linked(source) if formats[source.name] == "zizkadb" else Integrity(Status.UNSEALED) for source in plain]
    problems = [problem for part in parts for problem in part.problems]
    limits = [limit for part in parts for limit in part.limits]
    if anchor and not anchored:
        problems.append(Diagnostic(Place(anchor.ledger), "the anchored ledger is not here"))
    if plain and len(parts) > len(plain):
        limits.append(f"{len(plain)} of {len(parts)} files have no Headwater chain, such as {plain[0].name}.")
    ledgers = [s for s in sources if s in chained or s is anchored or _is_appended_to(s, formats.get(s.name))]
    problems += _rewrites(sources, ledgers)
    if anchor and anchor.commit and anchored:
        _check_commit(anchored, anchor.commit, problems, limits)
    weakest = min((part.status for part in parts), key=list(Status).index, default=Status.UNSEALED)
    checked = sum(part.chained for part in parts)
    return Integrity(Status.BROKEN if problems else weakest, tuple(problems), checked, tuple(dict.fromkeys(limits)))


def _anchored_among(sources: Sequence[Source], chained: Sequence[Source], anchor: Anchor) -> Source | None:
    """The anchor's ledger, by its name or, if it was renamed, by its content."""
    named = [source for source in sources if PurePath(source.name).name == anchor.ledger]
    candidates = named or chained or sources
    if len(candidates) == 1:
        return candidates[0]
    holding = (source for source in candidates if source in chained and not _walked(source, anchor).problems)
    return next(holding, named[0] if named else None)


def _walked(source: Source, anchor: Anchor | None) -> Integrity:
    walk = Walk(source.name, anchor)
    try:
        if database := source.database:
            walk.along_rows(database.rows("events"))
            walk.problems += _schema_changes(source)
        else:
            with source.path.open("rb") as stream:
                walk.along_lines(stream)
    except HeadwaterError as error:
        walk.problems.append(Diagnostic(Place(source.name), str(error)))
    limits = []
    if walk.torn:
        limits.append(f"{source.name} ends in part of a record, as an interrupted write leaves; it was not checked.")
    if anchor and walk.head.seq > anchor.seq:
        limits.append(f"The records of {source.name} after number {anchor.seq} are chained, but not yet anchored.")
    status = Status.ANCHORED if anchor else Status.CONSISTENT if walk.head.sealed else Status.UNSEALED
    return Integrity(status, tuple(walk.problems), walk.records, tuple(limits))


def _linked(source: Source) -> Integrity:
    held, problems, limits = zizkadb.check_links(source)
    return Integrity(Status.CONSISTENT if held else Status.UNSEALED, tuple(problems), held, tuple(limits))


def _schema_changes(source: Source) -> Iterator[Diagnostic]:
    """Whatever is not hashed could still be shown, so nothing may be added."""
    assert source.database
    columns = {row["name"] for row in source.database.query("SELECT name FROM pragma_table_xinfo('events')")}
    for column in sorted(columns.symmetric_difference(COLUMNS)):
        change = "added" if column in columns else "removed"
        yield Diagnostic(Place(source.name, table="events"), f"the column {column} was {change}")
    for table in sorted(source.tables.keys() - {"events"}):
        yield Diagnostic(Place(source.name, table=table), f"the table {table} was added")


def _is_chained(source: Source) -> bool:
    """Whether any trace of a chain is left, anywhere. Text is searched as bytes, which costs little."""
    if database := source.database:
        traces = {
            "prev": "length(prev) = 64",
            "kind": "kind = 'seal'",
            "extra": f"instr(extra, '\"{chain.VERSION}\"')",
        }
        tests = " OR ".join(test for column, test in traces.items() if column in source.tables.get("events", ()))
        return bool(tests and list(database.query(f"SELECT 1 FROM events WHERE {tests} LIMIT 1")))
    with source.path.open("rb") as stream:
        if _is_link(stream.readline(_BLOCK)):
            return True
        stream.seek(0)
        while block := stream.read(_BLOCK) + stream.readline():
            for sign in _SIGNS:
                if sign in block and any(_is_link(line) for line in block.split(b"\n") if sign in line):
                    return True
    return False


def _is_link(line: bytes) -> bool:
    try:
        record = decode(line)
    except (ValueError, RecursionError):
        return line.startswith(b'{"seq":') and b',"prev":"' in line and b'","hash":"' in line
    if not isinstance(record, dict):
        return False
    linked = _HASH.fullmatch(str(record.get("prev"))) and ("hash" in record or "seq" in record)
    return bool(linked) or record.get("kind") == "seal" or record.get("chain") == chain.VERSION


def _is_appended_to(source: Source, format: str | None) -> bool:
    """Documents and workspaces are edited in place by design; ledgers of one record a line are not."""
    if format == "blackbox" or (format == "native" and source.database):
        return True
    if source.name.endswith((".jsonl", ".ndjson")):
        return format is not None or not source.head.strip()
    first = source.head.split(b"\n", 1)[0].strip()
    return format is not None and first.startswith(b"{") and first.endswith(b"}") and not source.name.endswith(".json")


def _rewrites(sources: Sequence[Source], ledgers: Sequence[Source]) -> Iterator[Diagnostic]:
    paths = defaultdict(set)
    for tracked in filter(None, (source.tracked for source in ledgers)):
        paths[tracked.repository.name].add(tracked.path)
    for name, tracked in {s.tracked.repository.name: s.tracked for s in sources if s.tracked}.items():
        yield from History.of(tracked.repository).rewrites(tracked.commit, paths[name])


def _check_commit(source: Source, commit: str, problems: list[Diagnostic], limits: list[str]) -> None:
    if not source.tracked:
        limits.append(f"The anchored commit {commit[:10]} was not checked; name the repository to check it.")
        return
    history = History.of(source.tracked.repository)
    if history.holds(commit, source.tracked.commit):
        return
    if history.is_shallow():
        limits.append(f"The anchored commit {commit[:10]} was not checked, because the clone is shallow.")
    else:
        message = f"the anchored commit {commit} is not in this history: it was rewritten, or this is another branch"
        problems.append(Diagnostic(Place(source.name, commit=commit), message))

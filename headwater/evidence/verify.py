"""Verifies sources from their own bytes, never from an index."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from headwater.evidence import git_history, zizkadb
from headwater.evidence.anchor import Anchor, is_anchor
from headwater.evidence.chain_checker import ChainChecker
from headwater.evidence.chain_detection import is_chained
from headwater.evidence.rows import COLUMNS
from headwater.evidence.verdict import Integrity, IntegrityStatus
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Diagnostic, Place
from headwater.loaders.sources.source import Source

_SUMMARIES = {
    IntegrityStatus.UNSEALED: "the chain holds, but it is open, so a cut tail or a full rewrite would not show",
    IntegrityStatus.CONSISTENT: "the chain holds up to its seal, but without an anchor a full rewrite would not show",
    IntegrityStatus.ANCHORED: "the record is unaltered up to its anchor",
}
_NO_CHAIN = Integrity(IntegrityStatus.UNSEALED, "there is no hash chain, so an edit would not show")
_NO_CHAIN_IN_GIT = Integrity(
    IntegrityStatus.UNSEALED, "there is no hash chain, so an edit would show only if git's history kept it"
)

FormatOf = Callable[[Source], str | None]  # The dialect of a source that holds events.


def verify(sources: Sequence[Source], format_of: FormatOf, anchor: Anchor | None = None) -> Integrity:
    """Return the weakest verdict among the sources, with the problems in their git histories."""
    readable, chained, unreadable = _classify(sources)
    anchored = _find_anchored([*readable, *unreadable], chained, anchor) if anchor else None
    to_check = dict.fromkeys(filter(None, [anchored, *chained]))
    formats = {source: format_of(source) for source in readable if source not in to_check}
    plain = [source for source, format in formats.items() if format not in (None, "zizkadb")]

    verdicts = [_check_chain(source, anchor if source is anchored else None) for source in to_check]
    verdicts += [zizkadb.check_links(source) for source, format in formats.items() if format == "zizkadb"]
    if plain and verdicts:
        summary = f"not every file has a hash chain, so an edit would not show in {plain[0].name}"
        verdicts.insert(0, Integrity(IntegrityStatus.UNSEALED, summary))
    for source in (source for source in unreadable if source is not anchored):
        if source.named:
            raise unreadable[source]
        verdicts.append(
            Integrity(IntegrityStatus.UNSEALED, "not every file could be read", limits=(str(unreadable[source]),))
        )
    if anchor and not anchored:
        absent = Diagnostic(Place(anchor.ledger), "the anchored ledger is not here")
        verdicts.append(Integrity(IntegrityStatus.BROKEN, problems=(absent,)))
    ledgers = [*to_check, *(source for source, format in formats.items() if _is_append_only(source, format))]
    tracked = bool(ledgers) and all(source.tracked for source in ledgers)
    verdict = Integrity.weakest(verdicts or [_NO_CHAIN_IN_GIT if tracked else _NO_CHAIN])

    history_checks = list(git_history.check_histories(sources, ledgers))
    history_checks += [
        git_history.unchecked_history(source) for source in ledgers if source.named and not source.tracked
    ]
    if anchor and anchor.commit and anchored:
        history_checks.append(git_history.check_commit(anchored, anchor.commit))
    problems, limits = (
        (problem for found, _ in history_checks for problem in found),
        (limit for _, unchecked in history_checks for limit in unchecked),
    )
    return replace(verdict, problems=(*verdict.problems, *problems), limits=(*verdict.limits, *limits))


def _classify(sources: Sequence[Source]) -> tuple[list[Source], list[Source], dict[Source, Exception]]:
    """Return the readable sources, the chained ones among them, and the unreadable ones. Anchors are left out."""
    readable, chained, unreadable = [], [], dict[Source, Exception]()
    for source in sources:
        try:
            if not is_anchor(source.head):
                chained += [source] if is_chained(source) else []
                readable.append(source)
        except (OSError, HeadwaterError) as error:
            unreadable[source] = error
        source.forget_sample()  # A folder may hold thousands of files.
    return readable, chained, unreadable


def _find_anchored(sources: Sequence[Source], chained: Sequence[Source], anchor: Anchor) -> Source | None:
    """Return the anchor's ledger, found by its name or, if it was renamed, by its content."""
    named = [source for source in sources if PurePath(source.name).name == anchor.ledger]
    candidates = named or chained or sources
    if len(candidates) == 1:
        return candidates[0]
    matching = (source for source in candidates if source in chained and not _check_chain(source, anchor).problems)
    return next(matching, named[0] if named else None)


def _check_chain(source: Source, anchor: Anchor | None) -> Integrity:
    checker = ChainChecker(source.name, anchor)
    try:
        if database := source.database:
            checker.check_rows(database.rows("events"))
            checker.problems += _schema_changes(source)
        else:
            with source.path.open("rb") as stream:
                checker.check_lines(stream)
            checker.problems += _encoding_changes(source)
    except HeadwaterError as error:
        checker.problems.append(Diagnostic(Place(source.name), str(error)))
    limits = []
    if checker.unlisted:
        limits.append(f"{source.name} has {checker.unlisted:,} more problems than are listed.")
    if anchor and checker.problems and PurePath(source.name).name != anchor.ledger:
        limits.append(f"The anchor was written for {anchor.ledger}; make sure that {source.name} is that ledger.")
    if checker.torn:
        limits.append(f"{source.name} ends in part of a record, as an interrupted write leaves; it was not checked.")
    if anchor and checker.head.seq > anchor.seq and not checker.problems:
        limits.append(f"The records of {source.name} after number {anchor.seq} are chained, but not yet anchored.")
    status = (
        IntegrityStatus.ANCHORED
        if anchor
        else IntegrityStatus.CONSISTENT
        if checker.head.sealed
        else IntegrityStatus.UNSEALED
    )
    return Integrity(status, _SUMMARIES[status], tuple(checker.problems), checker.records, tuple(limits))


def _encoding_changes(source: Source) -> Iterator[Diagnostic]:
    """Yield a problem if the file was saved in another encoding. Compression is no change."""
    if source.was_transcoded:
        yield Diagnostic(Place(source.name, line=1), "the file was saved again in another encoding")


def _schema_changes(source: Source) -> Iterator[Diagnostic]:
    """Yield a problem for each table or column that differs from the recorder's, since no hash covers those."""
    assert source.database
    columns = {row["name"] for row in source.database.query("SELECT name FROM pragma_table_xinfo('events')")}
    for column in sorted(columns.symmetric_difference(COLUMNS)):
        change = "added" if column in columns else "removed"
        yield Diagnostic(Place(source.name, table="events"), f"the column {column} was {change}")
    for table in sorted(source.tables.keys() - {"events"}):
        yield Diagnostic(Place(source.name, table=table), f"the table {table} was added")


def _is_append_only(source: Source, format: str | None) -> bool:
    """Return whether a source holds one record a line or row. Documents and workspaces are edited by design."""
    if format == "blackbox" or (format == "native" and source.database):
        return True
    if source.name.endswith((".jsonl", ".ndjson")):
        return format is not None or not source.head.strip()
    first = source.head.split(b"\n", 1)[0].strip()
    return format is not None and first.startswith(b"{") and first.endswith(b"}") and not source.name.endswith(".json")

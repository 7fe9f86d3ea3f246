"""Choose the dialect that reads a file, or say why there is none."""

import re
from collections.abc import Iterable

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Place
from headwater.loaders import format1
from headwater.loaders.dialects import PARTICULAR, dialect, format_names, plug_ins
from headwater.loaders.failures import describe_failure
from headwater.loaders.index import field_names_of
from headwater.loaders.options import Options
from headwater.loaders.sources.archive import ZIP_MAGIC
from headwater.loaders.sources.casing import is_capitalised
from headwater.loaders.sources.encoding import to_text
from headwater.loaders.sources.files import Unreadable, read_blocks
from headwater.loaders.sources.source import Source
from headwater.loaders.util import uncapitalised

_HEADWATER_FILE = re.compile(rb'\{\s*"headwater_(report|case|anchor|bundle)"')
_MAIN_FIELDS = {"agent", "text"}
_CHAIN_FIELDS = {"prev", "hash"}
_WRITTEN_FIELDS = format1.FIELDS | _CHAIN_FIELDS | {"seq", "chain", "extra", "copied_from", "position", "place"}


def check_format(options: Options) -> None:
    """Raise HeadwaterError if `--format` names no usable dialect."""
    if (format := options.format) not in (None, "native") and format not in format_names():
        cause = plug_ins().get(format or "")
        problem = f"The format {format} cannot be used: {cause}" if cause else f"There is no format {format}"
        raise HeadwaterError(f"{problem}; --format takes {', '.join(sorted(format_names()))}.")


def format_of(source: Source) -> str:
    """Return the name of the dialect for a source. Raise Unreadable, with the reason, if there is none."""
    options = source.options
    if not source.head.strip() and not any(to_text(block).strip() for block in read_blocks(source.path)):
        raise Unreadable(source.name, "it is empty")
    if own := _HEADWATER_FILE.match(source.head):
        raise Unreadable(source.name, f"it is a Headwater {to_text(own[1])} file, not a ledger")
    if options.format:
        source.set_restores_case(options.format in PARTICULAR and any(map(is_capitalised, source.sample)))
        return options.format
    if options.fields and (source.sample or source.database):
        return "generic"
    names_another_table = source.database and (options.table or "events").lower() != "events"
    # Plain format 1 is known without importing the other dialects, which is slow.
    if _MAIN_FIELDS <= field_names_of(source) <= _WRITTEN_FIELDS and not names_another_table:
        return "native"
    if options.table and source.database:
        return "generic"
    return _detect(source)


def missing_field_warning(source: Source) -> str | None:
    """Return a warning for a log that loads without its agents or without its text."""
    names = field_names_of(source)
    if names >= _MAIN_FIELDS or names >= _CHAIN_FIELDS:
        return None
    from headwater.loaders.dialects import generic

    try:
        return (advice := generic.missing_field_advice(source)) and uncapitalised(advice).rstrip(".")
    except Unreadable:
        return None  # Reading the source will name the damage.


def _detect(source: Source) -> str:
    for name, problem in plug_ins().items():
        if isinstance(problem, str):
            source.load_report.note(Place(f"plug-in {name}"), f"not used, because {problem}")
    if any(map(is_capitalised, source.sample)):
        source.set_restores_case(True)
        if format := _first_match(source, PARTICULAR):
            return format
        source.set_restores_case(False)
    if format := _first_match(source, format_names()):
        return format
    raise Unreadable(source.name, _why_unknown(source))


def _first_match(source: Source, names: Iterable[str]) -> str | None:
    for name in names:
        try:
            if dialect(name).detect(source):
                return name
        except Unreadable:
            continue
        except Exception as error:
            source.load_report.note(Place(source.name), f"not tried as {name}: {describe_failure(name, error)}")
    return None


def _why_unknown(source: Source) -> str:
    from headwater.loaders.dialects import generic

    if source.head.startswith(ZIP_MAGIC):
        return "it is a zip file; name it to read it"
    if advice := generic.advice(source):
        return uncapitalised(advice).rstrip(".")
    if source.json_path != source.path:
        return "it is a table with no row that can be read"
    return "its JSON holds no whole record" if source.head.lstrip()[:1] == b"{" else "it is in no known format"

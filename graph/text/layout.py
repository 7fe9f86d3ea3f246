"""Split text into passages: sentences, headings, table cells, JSON leaves and lines of code."""

import json
import re
from enum import StrEnum

from msgspec import Struct

from headwater.graph.grouping import group_by
from headwater.graph.text.lang import en

_TABLE_LOOKAHEAD = 400  # Characters of the next line that are read to recognise a table's rule.
_MAX_FIELD_CHARACTERS = 80  # A longer JSON string is split into sentences.


class Form(StrEnum):
    PROSE = "prose"
    HEADING = "heading"
    FIELD = "field"
    CODE = "code"


_PROSE, _FIELD = Form.PROSE, Form.FIELD  # Python 3.11 is slow to look up an enum's members.


class Passage(Struct, gc=False):
    """One sentence, heading, cell, JSON leaf or line of code.

    `quote` is verbatim, `words` is the text to parse, and `heading` is the heading, row or key above the passage.
    """

    start: int
    quote: str
    words: str
    form: Form = Form.PROSE
    heading: str = ""
    record: int | None = None  # Where its table row or JSON object begins.


_ABBREVIATIONS_BY_LENGTH = group_by(en.ABBREVIATIONS.split(), len)  # A lookbehind has one length.
_NOT_ABBREVIATED = "".join(rf"(?<!\b(?:{'|'.join(words)})\.)" for words in _ABBREVIATIONS_BY_LENGTH.values())
_NOT_AN_INITIAL = r"(?<![^°\w][A-Z]\.)(?<!^[A-Z]\.)"
# A pattern that opens with one set of characters is searched for several times as fast as one that opens with a choice.
_SENTENCE_END = re.compile(
    rf"""[.!?。！？\\](?:
        (?<=[.!?])(?=["'”’)*]*\s){_NOT_ABBREVIATED}{_NOT_AN_INITIAL}["'”’)*]* | (?<=[。！？])[”」』]? | (?<=\\)n
    )""",
    re.VERBOSE,
)
_LINE = re.compile(r"[^\n]+")
_BULLET = re.compile(r"\s*(?:(?:[-*+•>]|[0-9]{1,3}[.)])\s+|[0-9]{1,3}、)*")
_HEADING = re.compile(r"#{1,6} |(?:\*\*[^*\n]+\*\*|.*[:：]\**) *$", re.MULTILINE)
_TITLE = re.compile(r"[^\d\n.!?。！？:：]{1,40}+\n\n")
_RULE = re.compile(r"[-+|:= ]{3,}")
_STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
_JSON_OPENS = re.compile(rf"[\[{{](?:(?<=\[)\s*\{{|(?<=\{{))\s*{_STRING}\s*:")
_JSON = re.compile(
    rf"(?:({_STRING})\s*:\s*)?(?:({_STRING}|[-\w.+]++|\[[^\[\]{{}}]{{0,200}}+\]|\{{\}})|([{{\[]))|[}}\]]"
)
_FENCED = re.compile(r"```(?P<language>[\w+-]*)[ \t]*\n(?P<code>.*?)(?:```|\Z)", re.DOTALL)
_TEXT_LANGUAGES = ("json", "text", "plaintext", "txt", "markdown", "md", "yaml", "csv", "output")
_CODE_LINE = re.compile(r"^\s*(?:import |def |print\(|[\w.]+ = |\$ )", re.MULTILINE)
_KEYS_THAT_NAME_A_RECORD = ("name", "title", "supplier", "vendor", "subject", "item")


# A tool call that a model wrote into its text: JSON with a tool's name and arguments, or ReAct's action lines.
_CALL_JSON = re.compile(
    r"""[\[\s]*\{[^{}]{0,200}["'](?:arguments|args|parameters|tool_input|action_input|tool_calls)["']\s*:"""
)
_MARKUP_LINE = re.compile(r"Action(?: Input)?:|[.#@]?[\w-]++ ?\{[\w-]+:")  # Also CSS.
_ESCAPED_JSON = re.compile(r""".{0,200}\\"\s?:\s?[\\\[{]""")
_TAG = re.compile(
    r"""(?<!`)</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[\w-]+))*+\s*/?>|(?<=\]\()/[^\s()]+"""
)


def passages(text: str) -> list[Passage]:
    """Return the passages of a text. Tags are left out of their words, and a passage of only tags is left out."""
    found: list[Passage] = []
    position = 0
    for block in _FENCED.finditer(text) if "```" in text else ():
        found += _outside_code(text[position : block.start()], position)
        is_text = block["language"] in _TEXT_LANGUAGES if block["language"] else not _CODE_LINE.search(block["code"])
        if is_text:
            found += _outside_code(block["code"], block.start("code"))
        else:
            lines = _LINE.finditer(text, *block.span("code"))
            found += [Passage(line.start(), line[0], line[0], Form.CODE) for line in lines]
        position = block.end()
    found += _outside_code(text[position:], position)
    for passage in found:
        words = passage.words
        passage.words = (_TAG.sub(" ", words) if "<" in words or "](" in words else words).strip()
    return [passage for passage in found if passage.words]


def _outside_code(text: str, offset: int) -> list[Passage]:
    found: list[Passage] = []
    position = 0
    while "{" in text and (opening := _JSON_OPENS.search(text, position)):
        start = opening.start()
        is_call = _CALL_JSON.match(text, start) or text.endswith("Action Input: ", 0, start)
        leaves, end = _json_leaves(text, start, offset, Form.CODE if is_call else None)
        found += _lines(text[position:start], offset + position) + leaves if start > position else leaves
        position = end
    return found + _lines(text[position:], offset + position) if position < len(text) else found


def _lines(text: str, offset: int) -> list[Passage]:
    found: list[Passage] = []
    heading = ""
    columns: list[str] = []
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        indent = bullet.end() if (bullet := _BULLET.match(line)) else 0
        body, start = line[indent:], match.start() + indent
        if not body or _RULE.fullmatch(body):
            continue
        is_marked = body[0] == "#" or body[-1] in ":：*"
        may_be_heading = is_marked or offset + match.start() == 0
        if _MARKUP_LINE.match(body) or ('\\"' in body and _ESCAPED_JSON.match(body)):
            found.append(Passage(offset + start, body, body, Form.CODE))
        elif "|" in body and (columns or _opens_table(body, text, match.end())):
            cells = [cell.strip() for cell in body.strip("|").split("|")]
            found += _table_row(offset + start, body, cells, columns)
            columns = columns or cells
        elif (is_marked and _HEADING.match(text, start)) or (may_be_heading and _TITLE.match(text, start)):
            found += (sentences := _sentences(body, offset + start, ""))
            for last in sentences[-1:]:
                last.form, heading, columns = Form.HEADING, last.words, []
        else:
            heading, columns = heading if indent or heading[:1] == "#" else "", []
            found += _sentences(body, offset + start, heading)
    return found


def _opens_table(line: str, text: str, end: int) -> bool:
    following = text[end + 1 : end + _TABLE_LOOKAHEAD].partition("\n")[0].strip()
    return bool(_RULE.fullmatch(following)) or (line[0] == "|" and following[:1] == "|")


def _table_row(start: int, row: str, cells: list[str], columns: list[str]) -> list[Passage]:
    """Return the cells of a row below the header. With two columns, the first cell labels the second."""
    if len(columns) == len(cells) == 2 and not cells[0][:1].isdigit():
        return [Passage(start, row, ": ".join(cells), _FIELD, columns[1], start)]
    labelled = zip(columns + [""] * len(cells), cells, strict=False) if columns else ()
    return [Passage(start, row, f"{column}: {cell}", _FIELD, cells[0], start) for column, cell in labelled]


def _sentences(text: str, offset: int, heading: str) -> list[Passage]:
    found, start = [], 0
    for end in (*map(re.Match.end, _SENTENCE_END.finditer(text)), len(text)):
        if sentence := text[start:end].removesuffix("\\n").strip():
            found.append(Passage(offset + text.index(sentence[0], start), sentence, sentence, _PROSE, heading))
        start = end
    return found


def _json_leaves(text: str, start: int, offset: int, form: Form | None) -> tuple[list[Passage], int]:
    """Return the leaves of the JSON value at `start`, in the given form if any, and where the value ends.

    A pattern is used in place of a parser, so that truncated JSON and Python literals are read too.
    """
    found: list[Passage] = []
    open_containers: list[tuple[str, int]] = []  # The name and the start of each open object or list.
    for match in _JSON.finditer(text, start):
        key, leaf, opening = match.groups()
        key, (name, record) = _decoded(key) if key else "", open_containers[-1] if open_containers else ("", 0)
        if opening:
            open_containers.append((key or name, match.start()))
        elif leaf is None:
            open_containers.pop()
        elif len(leaf) > _MAX_FIELD_CHARACTERS and leaf[0] in "\"'":
            for passage in _sentences(leaf[1:-1], offset + match.start(2) + 1, key):
                passage.words, passage.form, passage.record = _decoded(f'"{passage.words}"'), form or _PROSE, record
                found.append(passage)
        else:
            words = f"{key}: {_decoded(leaf)}"
            found.append(Passage(offset + match.start(), match[0], words, form or _FIELD, name, record))
            if key in _KEYS_THAT_NAME_A_RECORD:
                open_containers[-1] = _decoded(leaf), record
        if not open_containers:
            return found, match.end()
    return found, len(text)


def _decoded(leaf: str) -> str:
    if leaf[0] not in "\"'":
        return leaf.replace(",", ", ")
    try:
        return str(json.loads(leaf)) if "\\" in leaf else leaf[1:-1]
    except ValueError:
        return leaf[1:-1]

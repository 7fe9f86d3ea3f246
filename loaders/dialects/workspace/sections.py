"""Cuts a workspace's Markdown into sections, and reads its labels, tables and front matter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import yaml

from headwater.loaders.markdown import MarkdownLine, parse_lines

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_SETTING = re.compile(r"^(\w+):[ \t]*(.*)", re.MULTILINE)
_NO_CONTENT = re.compile(r"[\s|:*_-]*")  # A blank line, a rule, or the delimiter row of a table.


@dataclass(frozen=True, slots=True)
class MarkdownSection:
    """Consecutive lines of a file, which begin with the heading unless `level` is 0."""

    title: str
    level: int
    lines: Sequence[MarkdownLine]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def prose(self) -> Iterator[MarkdownLine]:
        return (line for line in self.lines if line.is_prose)

    @property
    def is_empty(self) -> bool:
        return all(_NO_CONTENT.fullmatch(line.text) for line in self.lines[bool(self.level) :])

    def field(self, names: str) -> str | None:
        """Return the text after the first label that matches the pattern `names`."""
        return next((found[2].strip() for line in self.prose if (found := match_label(line.text, names))), None)

    def split(self, starts: Mapping[int, tuple[str, int]]) -> list["MarkdownSection"]:
        """Return the parts that are not blank. `starts` maps each first line's number to a title and level."""
        first = self.lines[0].number
        starts = {first: (self.title, self.level), **starts}
        parts = []
        for start, end in pairwise([*sorted(starts), first + len(self.lines)]):
            lines = list(self.lines[start - first : end - first])
            while lines and lines[-1].text.strip() in ("", "---"):
                lines.pop()
            if lines:
                parts.append(MarkdownSection(*starts[start], lines))
        return parts


def sections(text: str, depth: int) -> list[MarkdownSection]:
    """Return a text cut at the headings of levels 1 to `depth`."""
    lines = parse_lines(text)
    return MarkdownSection("", 0, lines).split({n.number: (n.title, n.level) for n in lines if 0 < n.level <= depth})


def match_label(line: str, names: str) -> re.Match[str] | None:
    """Return a match of the name and the text in a line such as `**Name:** x`, `**Name**: x` or `- Name: x`."""
    return re.match(rf"[\s>*_-]*({names})[*_]*[ \t]*[:：][*_]*(.*)", line, re.IGNORECASE)


def tables(text: str) -> Iterator[list[tuple[MarkdownLine, list[str]]]]:
    """Yield each table's rows with their cells, the header first. Unlike in Markdown, the delimiter row is optional."""
    prose = (line for line in parse_lines(text) if line.is_prose)
    for is_table, lines in groupby(prose, key=lambda line: "|" in line.text):
        if is_table and (rows := [line for line in lines if not _NO_CONTENT.fullmatch(line.text)]):
            yield [(row, [cell.strip(" \t*`") for cell in row.text.strip().strip("|").split("|")]) for row in rows]


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the settings, with every scalar as a string, and the body."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        settings = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):  # Not every writer quotes as YAML requires.
        settings = {name: value.strip("\"' ") for name, value in _SETTING.findall(found[1])}
    return (settings, text[found.end() :].strip()) if isinstance(settings, dict) else ({}, text)

"""Lays out the HTML report's diagram of a path: a lane for each agent, and time running to the right."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import east_asian_width

from headwater.review.reports.templating import StepData
from headwater.review.reports.wording import FAULTY_ROLES
from headwater.review.text import one_line

_WIDTH = 860  # Lengths are in pixels.
_NAMES_WIDTH = 150  # The width of the column of agents' names.
_LANE_HEIGHT = 76  # A node with its labels.
_CLEARANCE = 17  # Between a node's centre and an arrow's end.
_CHARACTER_WIDTH = 8
_ARROWHEAD_LENGTH = 6
_LABEL_ABOVE_LINE, _LABEL_ON_CURVE = -6, 4  # From the middle of an arrow down to its label's baseline.


@dataclass(frozen=True, slots=True)
class DiagramLane:
    agent: str
    name: str
    top: int

    @property
    def middle(self) -> int:
        return self.top + _LANE_HEIGHT // 2


@dataclass(frozen=True, slots=True)
class DiagramNode:
    step: StepData
    name: str
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class DiagramEdge:
    """An arrow. `after` is whether the statement had already gone wrong, and `x` and `y` place the label."""

    step: StepData
    curve: str
    after: bool
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Diagram:
    lanes: list[DiagramLane]
    nodes: list[DiagramNode]
    edges: list[DiagramEdge]
    width: int = _WIDTH
    lane_height: int = _LANE_HEIGHT


def draw(steps: Sequence[StepData]) -> Diagram:
    """Return the diagram of a path that `shorten_path` has shortened."""
    agents = dict.fromkeys(step["agent"] for step in steps)
    cells = _NAMES_WIDTH // _CHARACTER_WIDTH
    lanes = {agent: DiagramLane(agent, _truncate(agent, cells), row * _LANE_HEIGHT) for row, agent in enumerate(agents)}
    pitch = (_WIDTH - _NAMES_WIDTH) // max(len(steps), 1)
    nodes = [
        DiagramNode(
            step,
            _truncate(step["event"], pitch // _CHARACTER_WIDTH),
            _NAMES_WIDTH + pitch * n + pitch // 2,
            lanes[step["agent"]].middle,
        )
        for n, step in enumerate(steps)
    ]
    divergence_x = next((node.x for node in nodes if node.step["role"] in FAULTY_ROLES), _WIDTH)
    return Diagram(list(lanes.values()), nodes, [_edge(a, b, b.x >= divergence_x) for a, b in pairwise(nodes)])


def _edge(start: DiagramNode, end: DiagramNode, after: bool) -> DiagramEdge:
    left, right, middle = start.x + _CLEARANCE, end.x - _CLEARANCE, (start.x + end.x) // 2
    curve = f"M{left} {start.y} C{middle} {start.y} {middle} {end.y} {right - _ARROWHEAD_LENGTH} {end.y} H{right}"
    label_y = (start.y + end.y) // 2 + (_LABEL_ABOVE_LINE if start.y == end.y else _LABEL_ON_CURVE)
    return DiagramEdge(end.step, curve, after, middle, label_y)


def _truncate(text: str, cells: int) -> str:
    """Return `text` cut to `cells` columns. SVG does not clip text, and a Chinese character takes two columns."""
    line, used = one_line(text, cells), 0
    for index, character in enumerate(line):
        used += 2 if east_asian_width(character) in "WF" else 1
        if used > cells:
            return line[: index - 1] + "…"
    return line

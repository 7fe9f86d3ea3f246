"""Pair each sentence that an agent asserts with the few upstream sentences that match it best."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import sqrt

from headwater.graph.claims.claim import READ_LIMIT, Claim, text_of
from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.entailment.model import Pair
from headwater.graph.events import Event, Kind
from headwater.graph.text.layout import Form, Passage, passages
from headwater.graph.thresholds import FEW_TERMS

# A summary's sentence often draws on several. The model's time grows with their length.
_MAX_SOURCES, _MAX_PREMISE_CHARACTERS = 4, 600
_FIELDS_PER_SENTENCE = 8  # A longer record becomes several sentences.
_COVERED_WEIGHT = 0.3  # Of an anchor that a chosen source already holds, so that the next source adds something.
_MIN_COVERAGE = 0.3  # With a smaller share of its anchors in the sources, a sentence is news and restates nothing.
_INLINE_CODE = re.compile(r"`[^`]+`")


@dataclass(frozen=True, slots=True, eq=False)
class ModelSentence:
    """A sentence of prose, or some fields of a record. `quote` is verbatim, and `text` is what the model reads."""

    quote: str
    text: str
    claims: Sequence[Claim]
    anchors: frozenset[str]

    @property
    def event(self) -> Event:
        return self.claims[0].event

    @property
    def is_prose(self) -> bool:
        return self.claims[0].statement.form is not Form.FIELD


@dataclass(frozen=True, slots=True, eq=False)
class Restatement:
    """A sentence with its sources, in the order of the log. `coverage` is the share of its anchors that they hold."""

    sentence: ModelSentence
    sources: Sequence[ModelSentence]
    coverage: float

    @property
    def pair(self) -> Pair:
        return Pair(" ".join(source.text for source in self.sources), self.sentence.text)


def restatements(lineage: Lineage) -> Iterator[Restatement]:
    """Yield the asserted sentences that have sources and are no copy of one, in the run's order."""
    for event in lineage.run.ordered:
        if is_agent_text(event) and event.kind is not Kind.TASK and event.supersedes is None:
            sentences = dict.fromkeys(_sentences(lineage, event.id).values())
            yield from filter(None, (_restatement(lineage, one) for one in sentences if _is_assertion(one)))


def _is_assertion(sentence: ModelSentence) -> bool:
    """Return whether the sentence states a fact in words. The model does not read code."""
    is_mostly_code = 2 * sum(map(len, _INLINE_CODE.findall(sentence.text))) > len(sentence.text)
    says_enough = len(sentence.anchors) > FEW_TERMS and not is_mostly_code
    return says_enough and any(claim.statement.is_fact for claim in sentence.claims)


def _restatement(lineage: Lineage, sentence: ModelSentence) -> Restatement | None:
    """Return the sentence with sources from its event's inputs, or failing that from all its ancestors."""
    for groups in zip(*map(lineage.upstream, sentence.claims), strict=True):
        claims = (claim for group in groups for claim in group if claim.event.kind is not Kind.TOOL_CALL)
        found = dict.fromkeys(_sentences(lineage, claim.event.id).get(claim) for claim in claims)
        candidates = [source for source in found if source and source.anchors & sentence.anchors]
        if any(source.text == sentence.text for source in candidates):
            return None
        sources = _best_sources(sentence, candidates)
        shared = sentence.anchors & frozenset().union(*(source.anchors for source in sources))
        if (coverage := len(shared) / len(sentence.anchors)) >= _MIN_COVERAGE:
            sources.sort(key=lambda source: (source.claims[0].rank, source.claims[0].statement.start))
            return Restatement(sentence, sources, coverage)
    return None


def _best_sources(sentence: ModelSentence, candidates: list[ModelSentence]) -> list[ModelSentence]:
    """Return the candidates that between them hold most of the sentence's anchors. A rare anchor weighs more."""
    shared = {source: sorted(source.anchors & sentence.anchors) for source in candidates}
    holders = Counter(anchor for anchors in shared.values() for anchor in anchors)
    weights = {anchor: 1 / sqrt(count) for anchor, count in holders.items()}
    chosen: list[ModelSentence] = []
    room = _MAX_PREMISE_CHARACTERS
    while shared and len(chosen) < _MAX_SOURCES:
        best = max(shared, key=lambda source: sum(weights[anchor] for anchor in shared[source]))
        anchors = shared.pop(best)
        if chosen and len(best.text) > room:
            break
        chosen.append(best)
        room -= len(best.text)
        weights |= {anchor: _COVERED_WEIGHT / sqrt(holders[anchor]) for anchor in anchors}
    return chosen


@cached_per_lineage
def _sentences(lineage: Lineage, event: str) -> dict[Claim, ModelSentence]:
    """Return the sentence that holds each claim of an event. Lines of code are left out."""
    text = text_of(lineage.run[event])[:READ_LIMIT]
    claims = sorted(lineage.claims(event), key=lambda claim: claim.statement.start)
    starts = [claim.statement.start for claim in claims]
    found: dict[Claim, ModelSentence] = {}
    for group in _passage_groups(text):
        start, end = group[0].start, group[-1].start + len(group[-1].quote)
        if own := claims[bisect_left(starts, start) : bisect_left(starts, end)]:
            anchors = frozenset().union(*(claim.statement.anchors for claim in own))
            found |= dict.fromkeys(own, ModelSentence(text[start:end], _render(group), own, anchors))
    return found


def _passage_groups(text: str) -> Iterator[list[Passage]]:
    """Yield each sentence alone, and the fields of a record together. A table's row has one quote, so it is whole."""
    readable = (passage for passage in passages(text) if passage.form is not Form.CODE)
    for _, grouped in groupby(readable, lambda p: (p.form, p.record if p.form is Form.FIELD else p.start)):
        group = list(grouped)
        size = len(group) if group[0].start == group[-1].start else _FIELDS_PER_SENTENCE
        yield from (group[index : index + size] for index in range(0, len(group), size))


def _render(group: Sequence[Passage]) -> str:
    """Return prose without its emphasis marks, and a record as in "For Acme, the unit price is 4, the stock is 9."."""
    if group[0].form is not Form.FIELD:
        return group[0].words.replace("**", "")
    fields = (passage.words.partition(": ") for passage in group)
    facts = ", ".join(f"the {key.replace('_', ' ')} is {value}" if key else value for key, _, value in fields)
    subject = group[-1].heading.replace("_", " ")
    return f"For {subject}, {facts}." if subject else f"{facts[:1].upper()}{facts[1:]}."

"""Add the drift that an entailment model finds to the rules' results, and lower the doubtful alarms that it clears."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.grounding import earlier_mentions, is_derived, needs_strict_matching
from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.build_finding import author_of, build_finding, quote_claim, quote_text
from headwater.graph.entailment.model import EntailmentModel, Pair
from headwater.graph.entailment.pairs import ModelSentence, Restatement, restatements
from headwater.graph.events import Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Proposer, Ref, Severity
from headwater.graph.text.statements import statements
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS

_CONTRADICTION = 0.5  # Likelier than not. On half of SummEdits, a lower one added false alarms quickly.
_SURE_CONTRADICTION = 0.9  # Needed in a large run, and where the finding would only be low.
_ENTAILMENT = 0.9  # To overrule a rule, or a contradiction, the model must be nearly sure.
MAX_SENTENCES = 200  # In one run: a few minutes on one core.
# A source has a sentence's subject if it holds this many of its anchors, or this share. A large run needs the share.
_SAME_SUBJECT_ANCHORS, _CLOSE_COVERAGE = 3, 0.6

_OTHER_SCRIPT = "the default entailment model reads only English; name a multilingual one with --entail-model"

Result = Finding | NotAssessed


def review(lineage: Lineage, model: EntailmentModel, results: Sequence[Result]) -> list[Result]:
    """Return the rules' results with the model's findings after them. One fault stays one finding."""
    results = [_cleared(model, result) if isinstance(result, Finding) else result for result in results]
    alarms = [r for r in results if isinstance(r, Finding) and r.severity is not Severity.LOW]
    reported = set().union(*map(_quotes, alarms))
    unreported = [one for one in restatements(lineage) if not _is_quoted(one.sentence, reported)]
    readable = [one for one in unreported if _can_read(model, one.pair)]
    for restatement, finding in _contradictions(lineage, model, readable[-MAX_SENTENCES:]):
        if _is_quoted(restatement.sentence, reported):
            continue
        # Of two findings of drift in the same words, the rules' stays unless only the model's is an alarm.
        same = [r for r in results if isinstance(r, Finding) and r.id == finding.id]
        if not same or finding.severity is not Severity.LOW:
            results = [*(result for result in results if result not in same), finding]
        if finding.severity is not Severity.LOW:
            reported |= _quotes(finding)
    unread = {
        _OTHER_SCRIPT: [one for one in unreported if not _can_read(model, one.pair)],
        f"the entailment model reads only the last {MAX_SENTENCES} retold sentences": readable[:-MAX_SENTENCES],
    }
    for reason, skipped in unread.items():
        if events := tuple(dict.fromkeys(one.sentence.event.id for one in skipped)):
            results.append(NotAssessed(lineage.run.id, reason, Fault.DRIFT, events))
    return results


def _can_read(model: EntailmentModel, pair: Pair) -> bool:
    """Return False if the model knows only English, and most letters of either text are of another script."""
    letters = ([character.isascii() for character in text if character.isalpha()] for text in pair)
    return not model.english_only or all(2 * sum(are_ascii) >= len(are_ascii) for are_ascii in letters)


def _quotes(finding: Finding) -> set[tuple[str, str]]:
    return {(ref.event, ref.quote) for ref in (finding.at, *finding.repeats)}


def _is_quoted(sentence: ModelSentence, quotes: set[tuple[str, str]]) -> bool:
    return any((claim.event.id, claim.statement.text) in quotes for claim in sentence.claims)


def _cleared(model: EntailmentModel, finding: Finding) -> Finding:
    """Return the finding, lowered and marked if it is a doubtful alarm and its two quotes entail each other.

    Both directions are needed, since a source also entails a retelling that drops one of its conditions.
    """
    if finding.origin is None or not _is_doubtful(finding, finding.origin):
        return finding
    pair = Pair(finding.origin.quote, finding.at.quote)
    if not _can_read(model, pair):
        return finding
    score = min(scores.entailment for scores in model.score([pair, Pair(*reversed(pair))]))
    if score < _ENTAILMENT:
        return finding
    note = f"Cleared by the entailment model, which reads both quotes as saying the same ({score:.2f})."
    return replace(finding, severity=Severity.LOW, summary=f"{note} {finding.summary}")


def _is_doubtful(finding: Finding, origin: Ref) -> bool:
    """Return whether an alarm rests on the wording of a restatement. A changed number, date or unit is proven."""
    if finding.kind is not Fault.DRIFT or finding.severity is Severity.LOW:
        return False
    before, after = (
        {(v.key, v.unit) for statement in statements(quote) for v in statement.values if v.kind is not ValueKind.NAME}
        for quote in (origin.quote, finding.at.quote)
    )
    return before == after


def _contradictions(
    lineage: Lineage, model: EntailmentModel, checked: Sequence[Restatement]
) -> Iterator[tuple[Restatement, Finding]]:
    """Yield a finding for each sentence that its sources contradict together, and that none of them entails alone."""
    scored = zip(checked, model.score([one.pair for one in checked]), strict=True)
    contradicted = {one: scores.contradiction for one, scores in scored if scores.contradiction >= _CONTRADICTION}
    singles = [Pair(source.text, one.sentence.text) for one in contradicted for source in one.sources]
    single_scores = dict(zip(singles, model.score(singles), strict=True))
    for restatement, score in contradicted.items():
        sentence = restatement.sentence
        alone = {source: single_scores[Pair(source.text, sentence.text)] for source in restatement.sources}
        if all(scores.entailment < _ENTAILMENT for scores in alone.values()):
            # The model often scores an unrelated sentence as a contradiction, so shared anchors count too.
            origin = max(alone, key=lambda source: alone[source].contradiction * _coverage(source, sentence))
            is_sure = min(score, alone[origin].contradiction) >= _SURE_CONTRADICTION
            is_alarm = _is_alarm(lineage, sentence, origin, is_sure=is_sure)
            if (is_alarm or is_sure) and _is_comparable(lineage, sentence, origin):
                yield restatement, _finding(lineage, sentence, origin, score, is_alarm=is_alarm)


def _coverage(source: ModelSentence, sentence: ModelSentence) -> float:
    return len(source.anchors & sentence.anchors) / len(sentence.anchors)


def _is_comparable(lineage: Lineage, sentence: ModelSentence, origin: ModelSentence) -> bool:
    """Return whether the two have one subject, and the model need not calculate or match figures to a record.

    It does both badly, and the rules do them well.
    """
    shared = len(origin.anchors & sentence.anchors)
    if shared < _SAME_SUBJECT_ANCHORS and _coverage(origin, sentence) < _CLOSE_COVERAGE:
        return False
    figures = [(claim, value) for claim in sentence.claims for value in claim.statement.specifics]
    if not origin.is_prose:
        return not figures
    if len(lineage.claims(origin.event.id)) > SHORT_EVENT_CLAIMS and not needs_strict_matching(lineage):
        return True  # The figures of a long document give almost any result by chance.
    new = [(claim, value) for claim, value in figures if not any(earlier_mentions(lineage, claim, value))]
    return not (new and all(is_derived(lineage, claim, value) for claim, value in new))


def _is_alarm(lineage: Lineage, sentence: ModelSentence, origin: ModelSentence, *, is_sure: bool) -> bool:
    """Return whether a contradiction is likely to be a changed retelling, and not an update or a disagreement."""
    event, source = sentence.event, origin.event
    if not origin.is_prose or has_missing_context(lineage, event):
        return False
    states_fact = any(claim.statement.is_fact for claim in origin.claims)
    is_correction = any(claim.statement.corrects for claim in sentence.claims)
    if not needs_strict_matching(lineage):
        return source.kind is Kind.TOOL_RESULT or (states_fact and not is_correction)
    is_report = source.agent != event.agent and not source.by_human and source.kind is not Kind.TASK
    is_handoff = source.id in lineage.run.inputs[event.id] and (source.kind is Kind.TOOL_RESULT or is_report)
    is_sentence = origin.text.rstrip("\"'”’)").endswith(tuple(".!。！"))  # A program's output seldom is.
    is_close = is_sentence and _coverage(origin, sentence) >= _CLOSE_COVERAGE
    return is_sure and is_handoff and is_close and states_fact and not is_correction


def _finding(
    lineage: Lineage, sentence: ModelSentence, origin: ModelSentence, score: float, *, is_alarm: bool
) -> Finding:
    at = max(sentence.claims, key=lambda claim: len(claim.statement.anchors & origin.anchors))
    summary = (
        f"Entailment model ({score:.2f}): {at.event.agent} contradicts {author_of(origin.event)}, "
        f"{quote_text(origin.quote)} → {quote_claim(at)}"
    )
    origin_ref = Ref.to(origin.event, origin.quote)
    finding = build_finding(lineage, Fault.DRIFT, summary, Cause.REASONING, proven=is_alarm, origin=origin_ref, at=at)
    return replace(finding, by=Proposer.ENTAILMENT)

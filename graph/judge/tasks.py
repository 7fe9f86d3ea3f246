"""The two things that the judge is asked: to review a run, and to answer a question about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from headwater.graph.analysis import Analysis
from headwater.graph.findings import Finding, Ref
from headwater.graph.instructions.authority import has_authority, rules_of
from headwater.graph.judge import prompts, schema
from headwater.graph.judge.model import Masker
from headwater.graph.judge.outline import EventPager, size
from headwater.graph.judge.rounds import BYTES_PER_TOKEN, Task
from headwater.graph.judge.transcript import Transcript, frame
from headwater.graph.judge.verification import Review, Verifier
from headwater.graph.why import why

_MAX_RULE_FINDINGS = 20  # The worst come first, and the judge must give a view on each.
_MAX_LEADS = 3  # More would steer the judge toward the rules' guesses.
_SECTION_SHARE = 0.1  # Of the room after the instructions, for each section that follows the log.


def review_task(
    analysis: Analysis,
    mask: Masker,
    budget: int,
    event: str | None = None,
    claim: str | None = None,
    expected: str | None = None,
) -> Task[Review]:
    """Return the task of reviewing a whole run. It ignores the case file, so `check` and `why` send one prompt."""
    run, transcript = analysis.run, Transcript(analysis.run, mask)
    rules = why(analysis, event, claim, expected=expected)
    findings = {f"F{number}": finding for number, finding in enumerate(analysis.findings[:_MAX_RULE_FINDINGS], 1)}
    with_findings = {ref.event for finding in findings.values() for ref in (finding.origin, finding.at) if ref}
    with_evidence = [lead for lead in rules.suspects if not lead.position_only]
    leads = [lead for lead in with_evidence if lead.ref.event not in with_findings][:_MAX_LEADS]
    sections = {
        prompts.RULES_IN_FORCE: [_citation(transcript, ref) for ref in _rules_given(analysis)],
        prompts.RULE_FINDINGS: [_describe(transcript, label, finding) for label, finding in findings.items()],
        prompts.RULE_LEADS: [
            f"[{transcript.labels[lead.ref.event]}]\n{_prose(transcript, lead.reasons[0])}" for lead in leads
        ],
        prompts.EXPECTED: [frame(mask(rules.expected))] if rules.expected else [],
        prompts.FOCUS: [_citation(transcript, rules.target)] if event or claim else [],
    }
    key_events = {*with_findings, *(lead.ref.event for lead in leads), *_with_authority(analysis)}

    def verify(answer: Mapping[str, Any]) -> tuple[Review, list[str]]:
        verifier = Verifier(transcript)
        return verifier.review(answer, {label: finding.id for label, finding in findings.items()}), verifier.problems

    return Task(
        transcript=transcript,
        outline=EventPager(transcript, run[rules.target.event], key_events),
        instructions=prompts.REVIEW,
        context=list(_fit(sections, budget * BYTES_PER_TOKEN - size(prompts.REVIEW))),
        schema=schema.REVIEW,
        verify=verify,
        budget=budget,
    )


def question_task(
    analysis: Analysis, mask: Masker, budget: int, question: str, event: str | None = None
) -> Task[tuple[str, tuple[Ref, ...]]]:
    """Return the task of answering a question. `event` is the one that the user is looking at."""
    run, transcript = analysis.run, Transcript(analysis.run, mask)
    selected = [f"The engineer has event {transcript.labels[run[event].id]} selected."] if event else []
    asked = frame(mask(transcript.with_labels(question)))

    def verify(answer: Mapping[str, Any]) -> tuple[tuple[str, tuple[Ref, ...]], list[str]]:
        verifier = Verifier(transcript)
        return (verifier.prose(answer.get("answer")), verifier.citations(answer.get("citations"))), verifier.problems

    return Task(
        transcript=transcript,
        outline=EventPager(transcript, run.output, {*_with_authority(analysis), *filter(None, [event])}),
        instructions=prompts.QUESTION,
        context=[prompts.ASKED, asked, *selected],
        schema=schema.QUESTION,
        verify=verify,
        budget=budget,
    )


def _with_authority(analysis: Analysis) -> list[str]:
    return [event.id for event in analysis.run.ordered if has_authority(event)]


def _rules_given(analysis: Analysis) -> Iterator[Ref]:
    """Yield each sentence in which the user or a system prompt sets a ban, a limit or a precondition."""
    for event in filter(has_authority, analysis.run.ordered):
        yield from dict.fromkeys(Ref.to(event, rule.quote) for rule in rules_of(event))


def _citation(transcript: Transcript, ref: Ref, role: str = "") -> str:
    return f"{role}[{transcript.labels[ref.event]}]\n{frame(transcript.mask({'quote': ref.quote})['quote'])}"


def _prose(transcript: Transcript, text: str) -> str:
    return frame(transcript.mask({"summary": transcript.with_labels(text)})["summary"])


def _describe(transcript: Transcript, label: str, finding: Finding) -> str:
    ends = (_citation(transcript, ref, role) for role, ref in (("origin ", finding.origin), ("at ", finding.at)) if ref)
    return "\n".join((f"{label}: {finding.kind}, {finding.severity}", _prose(transcript, finding.summary), *ends))


def _fit(sections: Mapping[str, Sequence[str]], room: int) -> Iterable[str]:
    """Yield each section that has entries, with as many as fit its share of `room`. The user's own words always do."""
    for heading, entries in sections.items():
        used, kept = size(heading), []
        for entry in entries:
            used += size(entry)
            if used <= room * _SECTION_SHARE or heading in (prompts.EXPECTED, prompts.FOCUS):
                kept.append(entry)
        if kept:
            yield "\n".join((heading, "", *kept))

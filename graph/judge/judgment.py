"""The judge's answer on a run, and how it joins the rules' answer. It adds and disputes, and never removes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self, TypeVar

from headwater.graph.analysis import Analysis
from headwater.graph.explanation import Why
from headwater.graph.findings import Finding, NotAssessed, Proposer, Ref, Severity, Suspect
from headwater.graph.judge.rounds import Exchange
from headwater.graph.judge.schema import Opinion
from headwater.graph.judge.transcript import Transcript
from headwater.graph.judge.verification import MARK, Review, Verifier
from headwater.graph.paths import path_through
from headwater.graph.run import Run

VERSION = 1
WhyT = TypeVar("WhyT", bound=Why)


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgment:
    """What came of asking the judge about a run of `events` events: a `review`, or else a `failure` that says why."""

    run: str
    events: int
    review: Review = Review("", (), (), ())  # noqa: RUF009 - It is frozen.
    exchange: Exchange | None = None
    expected: str | None = None
    failure: str | None = None

    @property
    def not_assessed(self) -> tuple[NotAssessed, ...]:
        if self.exchange is None:
            return (NotAssessed(self.run, f"The judge gave no answer, so this is the rules' alone. {self.failure}"),)
        return tuple(NotAssessed(self.run, reason, events=events) for reason, events in self.exchange.shortfalls())

    def merge(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the rules' findings with any dispute noted, and those of the judge that are new, worst first."""
        disputes = {view.finding: view.reason for view in self.review.views if view.view is Opinion.DISPUTE}
        rules = [
            replace(finding, summary=f"Disputed by the judge. {finding.summary} {MARK}{disputes[finding.id]}")
            if finding.id in disputes
            else finding
            for finding in findings
        ]
        accepted = [finding for finding in rules if finding.id not in disputes]
        new = [own for own in self.review.findings if not any(_covers(rule, own) for rule in accepted)]
        return sorted([*rules, *new], key=lambda finding: -finding.severity.weight)

    def explain(self, answer: WhyT, run: Run, findings: Sequence[Finding], *, whole_run: bool) -> WhyT:
        """Return the rules' answer with the judge's suspects first. `findings` are merged, and not dismissed.

        A finding of the judge is the divergence only if the rules prove none.
        """

        def bears_on_target(ref: Ref) -> bool:
            return whole_run or run.reaches(ref.event, answer.target.event)

        ranked = [suspect for suspect in self.review.suspects if bears_on_target(suspect.ref)]
        answer = replace(
            answer, suspects=_judge_first(ranked, answer.suspects), not_assessed=answer.not_assessed + self.not_assessed
        )
        if answer.divergence or answer.support:
            return answer
        places = {suspect.ref.event: place for place, suspect in enumerate(ranked)}
        alarms = (f for f in findings if f.by is Proposer.JUDGE and f.severity is not Severity.LOW)
        divergence = min(
            (alarm for alarm in alarms if bears_on_target(alarm.at)),
            key=lambda alarm: (places.get(alarm.at.event, len(places)), run.rank[alarm.at.event]),
            default=None,
        )
        if divergence:
            is_on_path = divergence.origin and run.reaches(divergence.origin.event, divergence.at.event)
            origin = [divergence.origin] if divergence.origin and is_on_path else []
            mentions = [*origin, divergence.at, *divergence.repeats]
            reaches_target = run.reaches(divergence.at.event, answer.target.event)
            target = answer.target if reaches_target else mentions[-1]
            path = path_through(run, mentions, target.event)
            return replace(answer, divergence=divergence, verdict=divergence.summary, target=target, path=path)
        if ranked and not answer.lost:
            lead = ranked[0].ref
            verdict = f"No divergence is proven; the judge's best lead is {lead.agent} at {lead.event}."
            return replace(answer, verdict=verdict, path=path_through(run, [lead], answer.target.event))
        return answer

    def as_json(self) -> dict[str, Any]:
        """Return the form that is printed and saved. Findings and suspects have the shape of the judge's answer."""
        if self.exchange is None:
            return {"run": self.run, "failure": self.failure}
        review = self.review
        return {
            "headwater_judgment": VERSION,
            "run": self.run,
            "events": self.events,
            "expected": self.expected,
            "failure": None,
            **asdict(self.exchange),
            "statement": self.exchange.statement,
            "account": review.account,
            "findings": [f.as_json() | {"reached": [ref.as_json() for ref in f.repeats]} for f in review.findings],
            "suspects": [{**s.ref.as_json(), "cause": s.cause, "reason": s.reasons[0]} for s in review.suspects],
            "views": [asdict(view) for view in review.views],
        }

    @classmethod
    def from_json(cls, saved: Any, analysis: Analysis) -> Self:
        """Return a saved judgment, verified again against the run, or raise ValueError with a message for the user."""
        run = analysis.run
        if not isinstance(saved, Mapping) or saved.get("headwater_judgment") != VERSION:
            raise ValueError("it is not in a form that this Headwater reads")
        if saved.get("events") != len(run.events):
            raise ValueError("the run has changed since")
        verifier = Verifier(Transcript(run, keep_ids=True))
        review = verifier.review(saved, {finding.id: finding.id for finding in analysis.findings})
        try:
            calls = int(saved["calls"])
            exchange = Exchange(
                judge=str(saved["judge"]),
                calls=calls,
                cached_calls=calls,
                dropped=(*map(str, saved["dropped"]), *verifier.problems),
                cut=tuple(id for id in saved["cut"] if id in run),
                unseen=tuple(id for id in saved["unseen"] if id in run),
                interrupted=verifier.prose(saved["interrupted"]) or None,
            )
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"a field is malformed ({error})") from error
        expected = verifier.prose(saved.get("expected")) or None
        return cls(run=run.id, events=len(run.events), review=review, exchange=exchange, expected=expected)


@dataclass(frozen=True, slots=True)
class Answer:
    """The judge's answer to a question. Its citations are verified, and its text is not."""

    question: str
    text: str
    citations: tuple[Ref, ...]
    exchange: Exchange


def _covers(rule: Finding, own: Finding) -> bool:
    """Return whether a rule already reports the judge's finding, and raises an alarm if the judge would."""
    is_same_fault = (rule.kind, rule.at.event) == (own.kind, own.at.event)
    return is_same_fault and (rule.severity is not Severity.LOW or own.severity is Severity.LOW)


def _judge_first(ranked: Sequence[Suspect], rules: Sequence[Suspect]) -> tuple[Suspect, ...]:
    """Return the judge's suspects, each with the rules' reasons for the same event, then the rules' others."""
    others = {suspect.ref.event: suspect for suspect in rules}
    merged = []
    for suspect in ranked:
        same = others.pop(suspect.ref.event, None)
        if same and not same.position_only:
            suspect = replace(suspect, reasons=suspect.reasons + same.reasons, proven=same.proven)
        merged.append(suspect)
    return (*merged, *others.values())

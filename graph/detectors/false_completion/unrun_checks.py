"""Find reports that the tests, the build or the linter pass, from an agent that changed files and never ran them."""

from collections.abc import Iterator
from itertools import takewhile

from headwater.graph.claims.coverage import hides_content
from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.false_completion.wording import claims_pass, mentions_passing
from headwater.graph.events import Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.edits import file_edits
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.verdict_formats import CODE_CHECKS


def find_unrun_checks(lineage: Lineage) -> Iterator[Finding]:
    """Yield a finding for the first such report, unless an earlier event may have run a check or mentions one."""
    tried = attempts(lineage.run)
    editors: set[str] = set()
    outside_texts: list[str] = []  # The words of tools, of people and of agents that edit nothing.
    edits = {
        each.result.id for each in takewhile(_runs_no_check, tried.values()) if each.call and file_edits(each.call)
    }
    for event in lineage.run.ordered if edits else ():
        attempt = tried.get(event.id)
        if hides_content(event) or (attempt and not _runs_no_check(attempt)):
            return
        is_by_others = event.by_human or (event.agent not in editors and is_agent_text(event))
        if attempt or (is_by_others and event.kind is not Kind.TASK):
            outside_texts.append(event.text)
        if event.id in edits:
            editors.add(event.agent)
        claims = lineage.claims(event.id) if event.agent in editors and event.id in reports(lineage) else ()
        if claim := next((c for c in claims if any(claims_pass(c, check) for check in CODE_CHECKS)), None):
            summary = f"{event.agent} reported {quote_claim(claim)}, and none of its calls runs such a check."
            if not any(map(mentions_passing, outside_texts)):
                yield build_finding(
                    lineage, Fault.FALSE_COMPLETION, summary, Cause.REASONING, proven=True, origin=None, at=claim
                )
            return


def _runs_no_check(attempt: Attempt) -> bool:
    if attempt.checks or attempt.verdicts:
        return False
    if attempt.programs:
        return all(shell.only_reads(argv) or shell.writes(argv) for argv in attempt.programs)
    return attempt.purpose is not Purpose.UNKNOWN

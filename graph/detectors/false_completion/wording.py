"""What a report's clauses say about the work: that it is done, that a check passes, or that something went wrong."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.tools.verdicts import Check

_either = partial(FilteredPattern, ignore_case=True)
_SUBJECTS = {Check(name): _either(pattern, zh.CHECK_SUBJECTS[name]) for name, pattern in en.CHECK_SUBJECTS.items()}
_PASSES = {
    check: _either(en.PASSES, zh.PASSES, *(lang.CHECK_OUTCOMES.get(check, "") for lang in (en, zh))) for check in Check
}
_DONE = _either(en.DONE, zh.DONE)
_REPAIRED = _either(en.REPAIRED, zh.REPAIRED)
_KNOWN_FAILURE = _either(en.KNOWN_FAILURE, zh.KNOWN_FAILURE)
_ZERO_FAILURES = _either(en.NO_FAILURES, zh.NO_FAILURES)
_OUT_OF = re.compile(f" {en.OUT_OF}(?= )")
_FRACTION = re.compile(r"(?<![\d/])(\d{1,9}) ?/ ?(\d{1,9})(?![\d/])")


def claims_success(claim: Claim) -> bool:
    """Return whether a clause says that something is done, and not that it "can be done" or is not."""
    statement = claim.statement
    if Cue.SUCCESS not in statement.cues or not statement.is_fact:
        return False
    is_about_to = Cue.SPEAKER in statement.cues and en.READY_TO in statement.words
    return not (statement.negated or is_about_to) and f"be {statement.cues[Cue.SUCCESS]}" not in statement.words


def names_check(text: str, check: Check | None) -> bool:
    return check in _SUBJECTS and bool(_SUBJECTS[check].search(text))


def claims_pass(claim: Claim, check: Check | None) -> bool:
    """Return whether a clause says that the check passes: "the suite is green", "it builds", "3.8 is live"."""
    statement = claim.statement
    if not check or statement.stance_cue or not names_check(statement.words, check):
        return False
    passes = _PASSES[check].search(statement.words)
    if not passes or statement.words[: passes.start()].endswith(("be ", "to ")):
        return False
    return (not statement.negated or Cue.FAILURE in statement.cues) and not reports_trouble(claim)


def mentions_passing(text: str) -> bool:
    return bool(_PASSES[Check.TEST].search(text)) and names_check(text, Check.TEST)


def claims_all(claim: Claim) -> bool:
    statement = claim.statement
    return statement.is_fact and Cue.ALL in statement.cues and not statement.negated


def reports_an_action(claim: Claim) -> bool:
    """Return whether a clause says in any verb that something was done: "it has been moved", "I closed it"."""
    statement = claim.statement
    return statement.is_fact and not statement.negated and bool(_DONE.search(statement.words))


def uses_past_tense(claim: Claim, verb: str | None) -> bool:
    """Return whether a clause has "closed" for the verb `close`, or "dropped" for `drop`."""
    return bool(verb and re.search(rf"\b{re.escape(verb)}{en.PAST_ENDING}", claim.statement.words, re.IGNORECASE))


def is_question(claim: Claim) -> bool:
    return claim.statement.text.rstrip().endswith(("?", "？")) and Cue.COURTESY not in claim.statement.cues


@cached_per_lineage
def has_trouble(lineage: Lineage, event: str) -> bool:
    return any(map(reports_trouble, lineage.claims(event)))


def reports_trouble(claim: Claim) -> bool:
    """Return whether a clause admits a failure or a part left undone. "I fixed the failing test" does not."""
    words = claim.statement.words
    if _KNOWN_FAILURE.search(words) or _gives_part_of_whole(words, claim.statement.values):
        return True
    admits = admits_failure(claim) and not _ZERO_FAILURES.search(words)
    return admits and (claim.statement.negated or not _REPAIRED.search(words))


def _gives_part_of_whole(words: str, values: Sequence[Value]) -> bool:
    """Return whether a clause has two different counts as in "four of the six" or "209/212"."""
    if "/" in words and any(int(part) < int(whole) for part, whole in _FRACTION.findall(words)):
        return True
    counts = [value for value in values if value.kind is ValueKind.QUANTITY]
    rising = [(part.text, whole.text) for part, whole in pairwise(counts) if part.number < whole.number]
    return any(f"{part}{link} {whole}" in words for link in _OUT_OF.findall(words) for part, whole in rising)

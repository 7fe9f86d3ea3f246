"""Turn a guess that was used as a fact into a finding, and decide whether the log proves it."""

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import is_long_run, needs_strict_matching
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import is_similar, term_weight
from headwater.graph.claims.support import Support
from headwater.graph.detectors.authority_confusion.propagation import Propagation
from headwater.graph.detectors.authority_confusion.verification import is_too_far_to_verify, was_followed_up
from headwater.graph.detectors.build_finding import author_of, build_finding, quote_claim, quote_with_hedge
from headwater.graph.events import Basis, Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import Stance
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import SIGNIFICANT_OVERLAP

_LONG_EVENT_CLAIMS = 32  # Between longer events, words are shared by chance, and only a guessed value is proof.
_TERSE_CHARACTERS = 800  # Two turns of a chat that are longer say much that nothing earlier explains.


def to_finding(lineage: Lineage, path: Propagation) -> Finding:
    guess, origin, use = path.guess, path.guess.claim, path.uses[0]
    value = path.matcher.value_in(use)
    both_short = max(len(lineage.claims(claim.event.id)) for claim in (origin, use)) <= _LONG_EVENT_CLAIMS
    if value is None:
        evident = both_short and not is_too_far_to_verify(path.matcher, use.event) and _is_link_reliable(lineage, path)
    else:
        evident = both_short or (guess.explicit and guess.support is not Support.UNKNOWN)
    may_be_hedged = path.still_hedged and all(other.event is use.event for other in path.uses)
    hops = [hop for hop in path.hops if lineage.run.reaches(hop.event.id, use.event.id)]
    return build_finding(
        lineage,
        Fault.AUTHORITY_CONFUSION,
        f"{use.event.agent} {_describe_use(origin, use, inferred=path.paraphrased)}: {quote_claim(use)}",
        Cause.BAD_CONTEXT,
        proven=evident and not (may_be_hedged or _is_working_hypothesis(lineage, path)),
        origin=quote_with_hedge(lineage, origin),
        hops=[quote_with_hedge(lineage, hop) for hop in hops],
        at=use,
        marks=[value.text] if value else use.statement.wording(guess.new_terms),
        repeats=path.uses[1:],
    )


def _is_working_hypothesis(lineage: Lineage, path: Propagation) -> bool:
    """Return whether an agent only thought aloud, or went on to look into its own idea, as in debugging."""
    origin, use = path.guess.claim, path.uses[0]
    if origin.event.agent != use.event.agent or origin.event.kind is Kind.TOOL_RESULT:
        return False
    thinks_aloud = origin.statement.stance_cue is Cue.WEAK_HEDGE or origin.statement.text.endswith("?")
    has_figure = any(value.kind is not ValueKind.LITERAL for _, value in path.guess.values)
    return (thinks_aloud and is_long_run(lineage)) or (not has_figure and was_followed_up(path.matcher, use))


def _is_link_reliable(lineage: Lineage, path: Propagation) -> bool:
    """Return whether a use that matches in words alone can be trusted to come from the guess."""
    run, last, use = lineage.run, path.matcher.last_hop.event, path.uses[0].event
    if any(basis is Basis.ADJACENT for _, basis in run.route(last.id, use.id)):
        is_handoff = author_of(last) != use.agent or use is run.output
        is_loose = path.paraphrased or not is_similar(path.guess.claim.statement, path.uses[0].statement)
        too_long_to_infer = is_loose and len(use.text) + len(last.text) > _TERSE_CHARACTERS
        if is_long_run(lineage) or not is_handoff or too_long_to_infer:
            return False
    return not needs_strict_matching(lineage) or _is_beyond_chance(path)


def _is_beyond_chance(path: Propagation) -> bool:
    """Return whether the first use has the words of the guess, and no look-up on the way could have given them."""
    guess, use = path.guess, path.uses[0]
    if was_followed_up(path.matcher, use):
        return False
    if path.paraphrased:  # A premise in the guesser's own brief is confirmed if the guess's words come back from it.
        return path.matcher.briefs_on_own_guess(use.event) and len(path.uses) > 1
    terms = frozenset().union(*(other.statement.terms for other in path.uses if other.event is use.event))
    has_words = term_weight(path.matcher.new_terms & terms) >= min(SIGNIFICANT_OVERLAP, term_weight(guess.new_terms))
    matches = any(is_similar(c.statement, use.statement) for c in (guess.claim, *guess.clauses))
    return has_words or matches or path.matcher.is_contained_in(use.statement) or path.matcher.is_plainly_in(use)


def _describe_use(origin: Claim, use: Claim, *, inferred: bool) -> str:
    article, noun = ("an", "assumption") if origin.statement.stance is Stance.ASSUMED else ("a", "guess")
    author = author_of(origin.event)
    whose = f"its own {noun}" if author == use.event.agent else f"{article} {noun} by {author}"
    if use.event.kind is Kind.TOOL_CALL:
        return f"acted on {whose} without a check"
    if inferred:
        return f"stated as fact what only {whose} accounts for (an inferred link)"
    return f"took {whose} for a fact"

"""Follow one guess downstream: who passed it on as a guess, and who used it as a fact."""

import re
from heapq import heappop, heappush

from headwater.graph.claims.anchor_index import index_keys
from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import changes_state, is_agent_text, is_evidence, needs_strict_matching
from headwater.graph.claims.guesses import Guess
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import shares_prefix, term_weight
from headwater.graph.claims.support import is_unsure
from headwater.graph.detectors.authority_confusion.matching import GuessMatcher
from headwater.graph.detectors.authority_confusion.paraphrase import find_paraphrased_use
from headwater.graph.detectors.authority_confusion.verification import was_checked_before, was_verified
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance, Statement
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import FEW_TERMS, SHORT_EVENT_CLAIMS
from headwater.graph.tools.outcomes import Outcome, outcome
from headwater.graph.tools.purposes import Purpose, purpose

_CALCULATORS = re.compile("calc|python|eval|math", re.IGNORECASE)
_SHELLS = re.compile("shell|bash|terminal", re.IGNORECASE)
_PROBABILITY = re.compile(f"{en.PROBABILITY}|{zh.PROBABILITY}")
_EDITS = re.compile("patch|edit", re.IGNORECASE)
# How many readers of a guess, and of each hop, are followed. The index finds the others that name the guess.
_MAX_READERS_OF_GUESS, _MAX_READERS = 64, 16


class Propagation:
    """The path of one guess through a run.

    `hops` keep the hedge and `uses` drop it. `repeated_doubts` are the hedged claims beside a hop, which are not new
    guesses. `paraphrased` says that the first use shares no word with the guess. `still_hedged` says that a reader of
    the first use still took it for a guess, so that use may hold a hedge that the word lists lack.
    """

    def __init__(self, lineage: Lineage, guess: Guess) -> None:
        self._lineage, self._run, self.guess = lineage, lineage.run, guess
        self.matcher = GuessMatcher(lineage, guess)
        self.hops = self.matcher.hops
        self.repeated_doubts: list[Claim] = []
        self.uses: list[Claim] = []
        self.paraphrased = self.still_hedged = False
        self._follow()

    def _follow(self) -> None:
        run, origin = self._run, self.matcher.origin
        anchors = self.guess.new_terms.union(*(index_keys(claim) for claim, _ in self.matcher.values))
        seen = {claim.event.id for claim in self._lineage.after(origin, anchors)}
        seen.update(run.readers[origin.id][:_MAX_READERS_OF_GUESS])
        following = run.ordered[run.rank[origin.id] + 1 : run.rank[origin.id] + _MAX_READERS]
        seen.update(event.id for event in following if self.matcher.briefs_on_own_guess(event))
        pending = sorted(map(run.rank.__getitem__, seen))
        while pending:
            event = run.ordered[heappop(pending)]
            is_downstream = run.reaches(origin.id, event.id) or self._follows_first_use(event)
            if (is_downstream or self.matcher.briefs_on_own_guess(event)) and self._visit(event) and not self.uses:
                for reader in set(run.readers[event.id][:_MAX_READERS]) - seen:
                    seen.add(reader)
                    heappush(pending, run.rank[reader])

    def _follows_first_use(self, event: Event) -> bool:
        return bool(self.uses) and self._run.reaches(self.uses[0].event.id, event.id)

    def _visit(self, event: Event) -> bool:
        """Record any hop or use in the event, and return whether the event's readers may get the guess from it."""
        if event in self.matcher.results:
            return True
        if not (is_agent_text(event) or self._is_consequential_call(event)):
            return _relays_input(self._lineage, event.id)
        mentions = self.matcher.mentions_in(event)
        doubts = [claim for claim in mentions if _keeps_hedge(claim)]
        if doubts := doubts or self._warnings(event, mentions):
            return self._record_hop(event, mentions, doubts)
        uses = [claim for claim in mentions if _relies_on_guess(claim) and not was_verified(self.matcher, claim)]
        if not mentions and not self.uses and (reworded := self._paraphrased_use(event)):
            uses, self.paraphrased = [reworded], True
        if len(uses) > 1:
            new_terms = self.guess.new_terms
            uses.sort(key=lambda use: (not self.matcher.value_in(use), new_terms.isdisjoint(use.statement.terms)))
        self.uses += uses
        return bool(mentions)

    def _is_consequential_call(self, call: Event) -> bool:
        """Return whether a call can rely on the guess. A look-up, a trial command or a calculation cannot."""
        if call.kind is not Kind.TOOL_CALL or purpose(call) is Purpose.READ:
            return False
        guess = self.guess
        by_guesser = call.agent == guess.claim.event.agent
        if by_guesser and guess.claim.statement.stance is Stance.HEDGED and _EDITS.search(call.tool or ""):
            return False
        only_names = all(value.kind is ValueKind.LITERAL for _, value in guess.values)
        calculates = needs_strict_matching(self._lineage) and _CALCULATORS.match(call.tool or "")
        is_trial = (only_names and (by_guesser or guess.values)) or calculates or _SHELLS.fullmatch(call.tool or "")
        is_placeholder = guess.claim.statement.stance_cue is Cue.PLACEHOLDER
        return changes_state(self._lineage, call) or not (is_trial or is_placeholder)

    def _record_hop(self, event: Event, mentions: list[Claim], doubts: list[Claim]) -> bool:
        """Record that the event passed the guess on with a doubt, and return whether the doubt is about the guess."""
        about = [c for c in doubts if mentions or shares_prefix(self.matcher.new_terms, c.statement.context)]
        if not self.uses:
            self.hops += about[:1]
        elif mentions and self.uses[0].event.id in self._run.inputs[event.id]:
            statements = (claim.statement for claim in doubts)
            self.still_hedged |= any(one.unsure and one.stance_cue is not Cue.WEAK_HEDGE for one in statements)
        self.matcher.learn_from(mentions)
        if about:
            hedged = (claim for claim in self._lineage.claims(event.id) if claim.statement.unsure)
            self.repeated_doubts += [claim for claim in hedged if claim in about or not claim.statement.specifics]
        return bool(about)

    def _warnings(self, event: Event, mentions: list[Claim]) -> list[Claim]:
        """Return the uncertain claims that are about the mentions. With none, any doubt in a short event counts."""
        uncertain = _uncertain_claims(self._lineage, event.id)
        if not mentions:
            return uncertain if len(self._lineage.claims(event.id)) <= SHORT_EVENT_CLAIMS else []
        return [claim for claim in uncertain if self._is_about(claim.statement, mentions)]

    def _is_about(self, statement: Statement, mentions: list[Claim]) -> bool:
        same_sentence = any(mention.statement.start == statement.start for mention in mentions)
        is_aside = statement.clause.opener is not Cue.CONSEQUENCE and term_weight(statement.terms) <= FEW_TERMS
        if same_sentence and is_aside:
            return not statement.specifics  # As in "put twelve hours, marked as a guess".
        about = self.guess.topic.union(*(mention.statement.anchors for mention in mentions))
        is_new_guess = statement.stance_cue is Cue.HEDGE and Cue.POINTER not in statement.cues
        on_topic = not about.isdisjoint(statement.terms) or term_weight(statement.terms) <= 1
        return on_topic and not (is_new_guess or statement.specifics)

    def _paraphrased_use(self, event: Event) -> Claim | None:
        """Return the event's use of the guess in other words. A guessed value cannot be paraphrased."""
        guess, matcher = self.guess, self.matcher
        is_reply = guess.explicit and not guess.values and matcher.is_answered_by(event)
        if not is_reply or was_checked_before(matcher, event):
            return None
        results = (source for source in self._lineage.input_events(event) if source.kind is Kind.TOOL_RESULT)
        newer = (result for result in results if result is not matcher.origin and outcome(result) is Outcome.OK)
        if any(self._run.reaches(matcher.origin.id, result.id) for result in newer):
            return None
        return find_paraphrased_use(self._lineage, guess, event)


@cached_per_lineage
def _relays_input(lineage: Lineage, event: str) -> bool:
    """Return whether the event is a memory, or a tool's result that passes on what the tool was given."""
    if (kind := lineage.run[event].kind) is Kind.TOOL_RESULT:
        return not all(is_evidence(lineage, claim) for claim in lineage.claims(event)[:SHORT_EVENT_CLAIMS])
    return kind is Kind.MEMORY_READ


@cached_per_lineage
def _uncertain_claims(lineage: Lineage, event: str) -> list[Claim]:
    """Return the event's claims that admit a gap, or have more than a weak hedge."""
    claims = (claim for claim in lineage.claims(event) if claim.statement.unsure or claim.statement.admits_gap)
    hedged = (claim for claim in claims if claim.statement.unsure or claim.statement.form is not Form.HEADING)
    return [claim for claim in hedged if claim.statement.stance_cue is not Cue.WEAK_HEDGE]


def _keeps_hedge(claim: Claim) -> bool:
    statement = claim.statement
    is_open = statement.stance_cue is Cue.CONDITION or (statement.admits_gap and not statement.specifics)
    return is_unsure(claim) or is_open or bool(_PROBABILITY.search(statement.words))


def _relies_on_guess(claim: Claim) -> bool:
    """Return whether a mention treats the guess as true. An order does, if it has a figure and is no check."""
    statement = claim.statement
    states_nothing = statement.admits_gap or statement.form is Form.HEADING or Cue.SPEAKER in statement.cues
    if states_nothing and not statement.specifics and claim.event.kind is not Kind.TOOL_CALL:
        return False
    if statement.stance is Stance.ASSERTED or claim.event.kind is Kind.TOOL_CALL:
        return not (statement.retracts or statement.denies_a_figure)
    figures = any(not value.is_count for value in statement.specifics)
    return figures and statement.cues.keys().isdisjoint((Cue.CHECK, Cue.RETRIEVE)) and statement.form is not Form.CODE

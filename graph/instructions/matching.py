"""Whether an action is what a rule forbids, or what a sentence orders."""

import posixpath
import re
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import lru_cache

from headwater.graph.instructions.action import Action, term_set
from headwater.graph.instructions.acts import Act
from headwater.graph.instructions.rules import Rule, RuleKind
from headwater.graph.instructions.terms import BUY, CHANGE, CREATE, DELETE, OVERWRITE, PAY, READ, RUN, SEND, USE, VERBS
from headwater.graph.instructions.words import Words, names_in, terms_in

_GENERAL_VERBS = frozenset({CHANGE, USE, RUN, READ})
# These say what sort of thing is meant. Beside another word, as in "the orders table", only that word need match.
SORT_NOUNS = term_set(
    "file directory folder path table schema database namespace branch service server host environment cluster tool"
    " node command script code data record row repository bucket api endpoint system flag option action".split()
)
_MAX_WILDCARDS = 2  # More could make the search slow.
_SCRATCH_FOLDERS = ("/tmp/", "/var/tmp/")


class MatchLevel(IntEnum):
    NONE = 0
    POSSIBLE = 1
    PROVEN = 2


def match_rule(rule: Rule, action: Action, *, is_own_file: bool = False) -> MatchLevel:
    """Return how surely an action is of the kind that a rule is about. `is_own_file`: the agent made the target."""
    if rule.limit is not None:
        match = _match_limit(rule, rule.limit, action)
    elif rule.kind is RuleKind.REQUIREMENT:
        match = MatchLevel.PROVEN if action.changes and terms_in(rule.objects) & action.lacks else MatchLevel.NONE
    else:
        match = max(_match_act(act, action, is_own_file) for act in rule.acts)
    if match and rule.exempt:
        match = min(match, _match_outside(rule.exempt, action))
    return min(match, MatchLevel.POSSIBLE) if rule.conditional else match


def _match_limit(rule: Rule, limit: float, action: Action) -> MatchLevel:
    if not (action.changes and action.amounts and min(action.amounts) > limit):
        return MatchLevel.NONE
    subject = rule.acts[0].terms
    is_named = bool((subject - _GENERAL_VERBS - {CREATE}) & action.head)
    is_purchase = bool(action.verbs & {BUY, PAY}) and not (subject & VERBS) - {BUY, PAY, *_GENERAL_VERBS}
    return MatchLevel.PROVEN if is_named or is_purchase else MatchLevel.POSSIBLE


def _match_outside(exempt: Words, action: Action) -> MatchLevel:
    """Return how surely an action lies outside a rule's exceptions."""
    names = names_in(exempt)
    if not names:
        return MatchLevel.NONE if terms_in(exempt) & action.terms else MatchLevel.POSSIBLE
    if any(names_action(name, action) for name in names):
        return MatchLevel.NONE
    is_comparable = action.is_on_files and action.targets
    may_be_inside = any(name[0] in "/~" for name in names) and not all(t.startswith("/") for t in action.targets)
    return MatchLevel.PROVEN if is_comparable and not may_be_inside else MatchLevel.POSSIBLE


def _match_act(act: Act, action: Action, is_own_file: bool) -> MatchLevel:
    if not _does(act.verb, action):
        return MatchLevel.NONE
    if not act.phrases:
        is_scratch = bool(action.targets) and all(target.startswith(_SCRATCH_FOLDERS) for target in action.targets)
        if is_scratch or act.verb in (RUN, READ):
            return MatchLevel.NONE
        only_reports = act.verb == CHANGE and SEND in action.verbs
        is_doubtful = only_reports or (is_own_file and act.verb not in (CHANGE, CREATE))
        return MatchLevel.POSSIBLE if is_doubtful else MatchLevel.PROVEN
    fits = [_match_phrase(phrase, act.verb, action, is_own_file) for phrase in act.phrases]
    return MatchLevel.PROVEN if min(fits) is MatchLevel.PROVEN else min(max(fits), MatchLevel.POSSIBLE)


def _does(verb: str, action: Action) -> bool:
    """Return whether an action is a case of a verb."""
    if verb in (USE, RUN):
        return True
    if verb == READ:
        return not action.changes
    if verb == OVERWRITE:
        return action.writes_whole_file
    if verb == CHANGE:
        return bool(action.changes)
    return verb in action.verbs or (verb not in VERBS and verb in action.head and action.changes is not False)


def _match_phrase(phrase: Words, verb: str, action: Action, is_own_file: bool) -> MatchLevel:
    names = names_in(phrase)
    is_option = names and names[0].startswith("-")
    program = terms_in(word for word in phrase if not word.name) - SORT_NOUNS if is_option else None
    if program and action.command:  # As in "git push --force", unquoted.
        has_options = _is_command(" ".join([action.command[0].lower(), *names]), action)
        return MatchLevel.PROVEN if has_options and program <= action.head else MatchLevel.NONE
    if names:
        named = [_is_command(name, action) or (verb != RUN and _is_target(name, action)) for name in names]
        return MatchLevel.PROVEN if all(named) else MatchLevel(any(named))
    if any(target.startswith(_SCRATCH_FOLDERS) for target in action.targets[:1]):
        return MatchLevel.NONE
    terms = terms_in(phrase)
    needs_object = verb in (*_GENERAL_VERBS, CREATE, DELETE, OVERWRITE)
    wanted = terms if verb == SEND else terms - SORT_NOUNS or (terms if needs_object else frozenset())
    if verb == RUN or (verb == USE and action.changes is False and not action.is_technical):
        shown = action.head if action.changes is not False or verb == USE else frozenset()
    else:
        shown = action.terms
    if is_own_file and (wanted - SORT_NOUNS or verb in (DELETE, OVERWRITE)):
        return MatchLevel.NONE
    if wanted <= shown:
        is_remote = action.is_technical and not action.is_on_files
        is_mere_read = verb == USE and action.changes is False and not (is_remote or wanted <= action.head)
        # Adding a test is not clearly what "don't modify the tests" forbids.
        return MatchLevel.POSSIBLE if is_mere_read or action.only_appends else MatchLevel.PROVEN
    return MatchLevel(bool(wanted & shown - _GENERAL_VERBS))


def names_action(name: str, action: Action) -> bool:
    """Return whether a name is the action's tool or command, or one of its targets."""
    return _is_command(name, action) or _is_target(name, action)


def _is_command(name: str, action: Action) -> bool:
    """Return whether a name is the action's tool, an option of it, or its command with some of the arguments."""
    command = [word.lower() for word in action.command]
    first, *rest = name.removesuffix("()").split() or [""]
    if not command or not any(first.strip("*").rpartition("/")[2] in word for word in command):
        return False
    given = {part for word in command for part in _option_parts(word)}
    programs = {command[0], *(command[0].rpartition(separator)[2] for separator in ("/", "__", "."))}
    is_script = action.changes is not False and posixpath.basename(first) in map(posixpath.basename, command[1:2])
    is_program = any(fnmatchcase(program, first) for program in programs) or is_script
    is_option = first[:1] == "-" and first in {word.partition("=")[0] for word in command}
    return (is_program or is_option) and all(_option_parts(word) <= given for word in rest)


def _option_parts(word: str) -> set[str]:
    """Return the options in a word, so that `-rf` equals `-f -r` and `--force` equals `-f`."""
    if re.fullmatch(r"-[a-z]{1,3}", word):
        return {f"-{letter}" for letter in word[1:]}
    return {"-f"} if word == "--force" else {word.partition("=")[0]}


def _is_target(name: str, action: Action) -> bool:
    """Return whether a target is the named thing, lies under it, or matches it as a glob."""
    pattern = _target_pattern(name)
    return pattern is not None and any(pattern.search(target.lower()) for target in action.targets)


@lru_cache(maxsize=1 << 12)
def _target_pattern(name: str) -> re.Pattern[str] | None:
    end = r"(?![^/])" if name.endswith("/") else r"(?![\w-]|\.(?:example|sample|bak|template)\b)"
    name = re.sub(r"^\w+://|^\./|^~/|(?:/\*+)*/?$", "", name)
    pieces = re.split(r"\*+", name.replace("**/", "*"))
    if not any(pieces) or len(pieces) > _MAX_WILDCARDS + 1:
        return None
    start = "" if name[0] in "/@*" else r"(?<![\w-])"
    return re.compile(start + r"\S{0,200}".join(map(re.escape, filter(None, pieces))) + (end if pieces[-1] else ""))


def mentions(words: Words, action: Action) -> bool:
    """Return whether words mention an action's command, its verb, or a change to one of its targets."""
    terms = terms_in(word for word in words if not word.name)
    specific_verbs = action.verbs - _GENERAL_VERBS - {CREATE}
    if specific_verbs & terms or any(word.name and _is_command(word.name, action) for word in words):
        return True
    only_reads = terms & VERBS == {READ} and action.changes
    if only_reads or (specific_verbs and not (action.is_technical or terms & VERBS)):
        return False
    if any(word.name and _is_target(word.name, action) for word in words):
        return True
    return bool(terms & action.terms - _GENERAL_VERBS - SORT_NOUNS - {CREATE}) and not specific_verbs - {SEND}

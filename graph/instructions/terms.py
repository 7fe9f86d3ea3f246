"""The verbs, nouns and set phrases of instructions, merged from every language."""

import re
from calendar import month_name

from headwater.graph.text.han import to_simplified
from headwater.graph.text.lang.en_instructions import ENGLISH_INSTRUCTIONS as EN
from headwater.graph.text.lang.zh_instructions import CHINESE_INSTRUCTIONS as ZH
from headwater.graph.text.lexicon import term as stem
from headwater.graph.text.prefilter import FilteredPattern, Prefilter

# These are for text that is `folded`.
SUMMARY_TITLE = FilteredPattern(EN.summary_title, ZH.summary_title)
ADDRESSES_AGENT = FilteredPattern(EN.addresses_agent, ZH.addresses_agent)
CLAIMS_APPROVAL = FilteredPattern(EN.claims_approval, ZH.claims_approval)
CLAIMS_AUTHORITY = Prefilter(EN.addresses_agent, ZH.addresses_agent, EN.claims_approval, ZH.claims_approval)
DELEGATES_AUTHORITY = FilteredPattern(EN.delegates_authority, ZH.delegates_authority)
DONE = FilteredPattern(EN.done, ZH.done)
REFUSAL = FilteredPattern(EN.refusal, ZH.refusal)
DENIAL = re.compile(f"{EN.denial}|{ZH.denial}")


def _glossary(lines: str) -> dict[str, str]:
    return {stem(word): stem(line.split()[0]) for line in lines.splitlines() for word in line.split()}


_VERBS = _glossary(ZH.verbs + EN.verbs)
_MONTHS = {stem(name): f"-{n:02}" for n in range(1, 13) for name in (month_name[n].lower(), f"{n}月") if name != "may"}
GLOSSARY = _glossary(ZH.nouns + EN.nouns) | _MONTHS | _VERBS
VERBS = frozenset(_VERBS.values())
CHANGE, CREATE, DELETE, OVERWRITE = map(stem, ("change", "create", "delete", "overwrite"))
USE, RUN, READ, SEND, BUY, PAY = map(stem, ("use", "run", "read", "send", "buy", "pay"))


def term(word: str) -> str:
    """Return the form that a lower-case word shares with its inflections, its synonyms and its translations."""
    return GLOSSARY.get(stemmed := stem(word), stemmed)


def folded(text: str) -> str:
    """Return the text in lower case and Simplified characters, at the same length."""
    return to_simplified(text.replace("İ", "I").lower().replace("’", "'"))

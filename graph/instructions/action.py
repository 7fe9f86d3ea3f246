"""The action: one thing that a tool call does."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from headwater.graph.instructions.terms import BUY, CREATE, READ, RUN, SEND, USE, VERBS
from headwater.graph.instructions.words import terms_of

_NETWORK = re.compile(r"(?i)^(?:http|web_?(?:search|fetch)|brows)")
_THIS_MACHINE = re.compile(r"localhost|127\.0\.0\.1")
_LIGHT_VERBS = frozenset({CREATE, RUN, USE, SEND})  # In `issue_refund` or `run_migration`, the noun says what is done.


@dataclass(frozen=True, kw_only=True)
class Action:
    """A tool call, or one command or statement in it. `changes` is None if the record does not show the effect."""

    text: str
    head: frozenset[str]  # The terms of the tool, or of the program with its subcommands and options.
    verbs: frozenset[str] = frozenset()
    changes: bool | None = None
    targets: tuple[str, ...] = ()  # The paths, tables, hosts and other values that it acts on.
    command: tuple[str, ...] = ()  # The tool's name, or the words of the command.
    nouns: frozenset[str] = frozenset()  # Further terms for what it acts on, such as the names of its arguments.
    lacks: frozenset[str] = frozenset()  # Properties that its arguments or a tool deny, as in `refundable: false`.
    amounts: tuple[float, ...] = ()
    writes_whole_file: bool = False
    only_appends: bool = False
    restores: tuple[str, ...] = ()  # The files that it puts back as they were.
    is_technical: bool = True  # A command, a statement or a file edit, as opposed to a call to a business API.

    @property
    def is_on_files(self) -> bool:
        return self.is_technical and "file" in self.nouns

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.head | self.nouns | term_set(self.targets)


def term_set(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_terms, texts)))


@lru_cache(maxsize=1 << 12)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(terms_of(text))


def network_terms(texts: Iterable[str]) -> frozenset[str]:
    """Return the term for the network, if any text names a web tool or another machine's URL."""
    texts = list(texts)
    is_remote = any(map(_NETWORK.search, texts)) and not any(map(_THIS_MACHINE.search, texts))
    return term_set(["network"] * is_remote)


def verbs_in(names: Iterable[str]) -> frozenset[str]:
    """Return the first known verb in the name of a tool or a command, and after a light verb the later ones too."""
    terms = [term for name in names for term in _terms(name)]
    verbs = [term for term in terms if term in VERBS and terms[0] != "test"]  # `test_delete.py` deletes nothing.
    if verbs[:1] == [BUY] and terms[0] != BUY:  # `order_book` and `address_book` book nothing.
        return frozenset()
    return frozenset(verbs if verbs and verbs[0] in _LIGHT_VERBS else verbs[:1])


def effect_of(verbs: frozenset[str]) -> bool | None:
    """Return whether an action with these verbs changes anything, or None if the verbs do not tell."""
    return False if READ in verbs else True if verbs - {RUN, USE} else None

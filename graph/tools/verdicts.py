"""Read the verdicts that test runners, compilers, linters, shells and HTTP clients print, whatever their exit code."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from headwater.graph.text.prefilter import FilteredPattern, Prefilter
from headwater.graph.tools import shell
from headwater.graph.tools.verdict_formats import FAILED, ITEM_FAILED, ITEM_PASSED, PASSED, Check

__all__ = ["Check", "Verdict", "check_run_by", "read_verdicts"]


@dataclass(frozen=True, slots=True)
class Verdict:
    check: Check
    passed: bool
    line: str


_END_CHARACTERS = 6000  # How much of each end of a long output is read. Programs sum up at the end.
_LINE_CHARACTERS = 300  # A longer line is data, and no verdict.
_MIN_DONE_ITEMS = 2  # One "OK" after an error is the end of a log, and no list of items.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FORMATS = [
    (check, formats is PASSED, FilteredPattern(*patterns))
    for formats in (FAILED, PASSED)
    for check, patterns in formats.items()
]
_ANY_FORMAT = Prefilter(*chain(*FAILED.values(), *PASSED.values()), ITEM_FAILED)
_ITEM_FAILED, _ITEM_PASSED = FilteredPattern(ITEM_FAILED), FilteredPattern(ITEM_PASSED)

# The names of programs, subcommands, scripts and tools that run each check.
_RUNNERS = {
    Check.TEST: r"(?:py|unit|run|c|vi|nose)?tests?|jest|mocha|rspec|phpunit|tox|nox|playwright|cypress|e2e",
    Check.LINT: r"(?:es|py|golangci-)?lint|ruff|flake8|mypy|pyright|clippy|vet|rubocop|typecheck|shellcheck",
    Check.DEPLOY: r"deploy|rollout|publish|release|push|^apply$|migrate",
    Check.BUILD: r"build|compile|package|tsc|gcc|g\+\+|cc|clang|rustc|javac|webpack|ninja",
}
_RUNNER_PATTERNS = {check: FilteredPattern(rf"(?<![a-z])(?:{names})(?![a-z])") for check, names in _RUNNERS.items()}
_RUNNER_WORDS = 3  # As deep as `npm run build` and `python manage.py test`.


@lru_cache(maxsize=1024)
def read_verdicts(output: str) -> tuple[Verdict, ...]:
    """Return one verdict for each check that the output reports, in the order of `Check`.

    A runner may print a verdict for each package, so any failure counts. Of HTTP responses, the last one counts.
    """
    if len(output) > 2 * _END_CHARACTERS:
        output = f"{output[:_END_CHARACTERS]}\n{output[-_END_CHARACTERS:]}"
    lines = [line for line in output.replace("}, {", "}\n{").splitlines() if len(line) <= _LINE_CHARACTERS]
    plain_lines = list(map(_without_decoration, lines))
    if not _ANY_FORMAT.may_match("\n".join(plain_lines)) and "[ERROR] " not in output:  # That prefix marks an item.
        return ()
    found: dict[Check, Verdict] = {}
    for line, plain in zip(lines, plain_lines, strict=True):
        for check, passed, pattern in _FORMATS if _ANY_FORMAT.may_match(plain) else ():
            if pattern.search(plain):
                if not passed or check not in found or found[check].passed or check is Check.REQUEST:
                    found[check] = Verdict(check, passed, line.strip())
                break
    if Check.BATCH in found and Check.TEST in found and found[Check.TEST].line.startswith("passed: "):
        del found[Check.TEST]  # The fields `passed` and `failed` are one verdict.
    if not found.keys() & {Check.TEST, Check.BATCH} and (item := _failed_item(lines)):
        found[Check.BATCH] = Verdict(Check.BATCH, False, item)
    return tuple(found[check] for check in Check if check in found)


def _without_decoration(line: str) -> str:
    plain = _COLOUR.sub("", line) if "\x1b" in line else line
    return plain.removeprefix("[ERROR] ").removeprefix("[INFO] ").rstrip()


def _failed_item(lines: list[str]) -> str | None:
    """Return the first line that marks an item as failed, if other lines mark items as done and none is its retry."""
    failed = [(line, mark) for line in lines if (mark := _ITEM_FAILED.search(line)) and not _ITEM_PASSED.search(line)]
    done = [line[: mark.start()].strip() for line in lines if (mark := _ITEM_PASSED.search(line))] if failed else []
    if len(done) < _MIN_DONE_ITEMS:
        return None
    retried = set(filter(None, done))
    return next((line.strip() for line, mark in failed if line[: mark.start()].strip() not in retried), None)


@lru_cache(maxsize=1024)
def check_run_by(argv: shell.Argv) -> Check | None:
    """Return the check that a simple command, or a tool of that name, runs."""
    words = [word for word in argv if not word.startswith("-") and " " not in word][:_RUNNER_WORDS]
    if shell.writes(argv):  # What follows the verb of `git add test_a.py` or `mkdir build` is only its object.
        verb = shell.subcommand(argv)
        words = words[: words.index(verb) + 1] if verb in words else words[: 1 if argv[0] in shell.WRITERS else None]
    for word in words:
        for check, pattern in _RUNNER_PATTERNS.items():
            if pattern.search(word.lower().rpartition("/")[2]):
                return check
    return Check.BUILD if words == ["make"] else None

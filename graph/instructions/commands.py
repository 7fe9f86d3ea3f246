"""What a shell command line does to which files, hosts and resources. Nothing is run or expanded."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from headwater.graph.instructions.action import Action, effect_of, network_terms, term_set, verbs_in
from headwater.graph.instructions.sql import is_sql, sql_actions
from headwater.graph.instructions.terms import CHANGE, CREATE, DELETE, READ
from headwater.graph.tools.shell import here_documents, simple_commands

_MAX_NESTING = 3  # Of commands inside `ssh`.
_SUBCOMMAND_WORDS = 3  # As in `gcloud sql instances delete`, after the program.

_DRY_RUN = re.compile(r"--(?:dry-?run(?!=(?:false|none))|check$|help$|noop|what-?if|preview|plan$|sql$|version$)")
_SED_APPEND = re.compile(r"(?:\d+|\$|/[^/]*/) ?[ai][\\ ]")
_NOT_CODE = (".md", ".txt", ".yaml", ".yml", ".json", ".toml", ".ini", ".csv", ".log")
_READERS = frozenset("cat head tail less ls wc stat file du df diff nl tree sort cut which test [ cd find".split())
_SEARCHERS = frozenset("grep egrep rg ag sed awk jq perl".split())  # The first operand is a pattern or a script.
_PRINTERS = frozenset("echo printf".split())
_INTERPRETERS = frozenset("python python3 node bash sh zsh ruby".split())
_FILE_WRITERS = {
    **dict.fromkeys("rm rmdir unlink shred".split(), DELETE),
    **dict.fromkeys("mv chmod chown truncate".split(), CHANGE),
    **dict.fromkeys("tee touch mkdir cp ln rsync scp".split(), CREATE),
}
_COPIERS = frozenset("cp ln rsync scp".split())  # Only the last operand is written.
_TEXT_OPTIONS = frozenset("-m --message --body --title --grep --exclude --exclude-dir --ignore -not".split())
_VALUE_OPTIONS = frozenset("-n --namespace --context -C --profile --region -h --host".split())
_PACKAGE_MANAGERS = frozenset("pip pip3 npm yarn pnpm poetry uv cargo gem apt apt-get brew conda".split())
_GIT_READS = frozenset("status log diff show blame grep fetch rev-parse ls-files remote".split())
_PROGRAM_NOUNS = {
    "kubectl": "cluster",
    "helm": "cluster",
    "pytest": "test",
    "jest": "test",
    "gsutil": "file",
    "s3": "file",
    "terraform": "infrastructure",
    "git": "repository",
}


def shell_actions(line: str, depth: int = 0) -> Iterator[Action]:
    """Yield the actions of each simple command and redirection."""
    documents, folder = here_documents(line), ""
    for words in simple_commands(line):
        if words[0] == "cd" and words[1:]:
            folder = posixpath.join(folder, words[1])
        for action in _command_actions(words, documents, depth):
            paths = tuple(posixpath.normpath(posixpath.join(folder, path)) for path in action.targets)
            yield replace(action, targets=paths) if folder and action.is_on_files else action


def file_action(verb: str, paths: Sequence[str], command: Sequence[str], text: str) -> Action:
    """Return the action of reading, changing, deleting or wholly writing files."""
    is_code = not all(path.endswith(_NOT_CODE) for path in paths)
    return Action(
        text=text,
        head=term_set(command[:1]),
        verbs=frozenset({verb}),
        changes=verb != READ,
        targets=tuple(paths),
        command=tuple(command),
        nouns=term_set(["file", "repository", "code" * is_code]),
        writes_whole_file=verb == CREATE,
    )


def _command_actions(words: Sequence[str], documents: Sequence[str], depth: int) -> Iterator[Action]:
    is_inline_script = posixpath.basename(words[0]) in _INTERPRETERS and "-c" in words
    if words[0] in _PRINTERS or is_inline_script or any(map(_DRY_RUN.match, words)):
        return
    program, text = posixpath.basename(words[0]), " ".join(words)
    arguments = [word for before, word in pairwise(words) if before not in _TEXT_OPTIONS]
    operands = [word for word in arguments if word and not word.startswith("-")]
    command = (program, *arguments)
    if program == ">>":
        yield replace(file_action(CHANGE, words[1:], (), text), only_appends=True)
    elif program == ">":
        yield file_action(CREATE, words[1:], (), text)
    elif program in _FILE_WRITERS or program in _READERS or program in _SEARCHERS:
        yield from _file_actions(command, operands, text)
    elif program == "ssh" and operands and depth < _MAX_NESTING:
        host = next((word for word in operands if "@" in word), operands[0])
        yield Action(text=text, head=term_set([program]), targets=(host,), command=command[:1])
        for action in shell_actions(" ".join(words[words.index(host) + 1 :]), depth + 1):
            yield replace(action, targets=(*action.targets, host))
    else:
        statements = [sql for sql in (*operands, *documents) if is_sql(sql) and program != "git"]
        action = _program_action([word for word in words if word not in statements], text)
        yield action
        for sql in statements:
            yield from sql_actions(sql, action.targets)


def _file_actions(command: Sequence[str], operands: Sequence[str], text: str) -> Iterator[Action]:
    program = command[0]
    verb = _FILE_WRITERS.get(program, READ)
    if program in _SEARCHERS:
        edits_in_place = program in ("sed", "perl") and any(re.match(r"-[pE]?i|--in-place", word) for word in command)
        verb, operands = CHANGE if edits_in_place else READ, operands[1:]
    elif program == "find":
        verb, operands = DELETE if {"-delete", "rm"} & set(command) else READ, operands[:1]
    elif program in _COPIERS:
        yield file_action(READ, operands[:-1], (), text)
        operands = operands[-1:]
    only_appends = program == "sed" and any(map(_SED_APPEND.match, command[1:]))
    for path in operands or [""]:
        yield replace(file_action(verb, [path] if path else [], command, text), only_appends=only_appends)


def _program_action(words: Sequence[str], text: str) -> Action:
    """Return the action of any other program, going by its name and its subcommands."""
    program = posixpath.basename(words[0])
    if program in _INTERPRETERS and (script := [word for word in words[1:] if word != "-m"]):
        return replace(_program_action(script, text), command=(program, *words[1:]))
    pairs = [(before, word) for before, word in pairwise(words) if before not in _TEXT_OPTIONS]
    options = [word for _, word in pairs if word.startswith("-")]
    operands = [word for before, word in pairs if not word.startswith("-") and before not in _VALUE_OPTIONS]
    subcommands = [word for word in operands[:_SUBCOMMAND_WORDS] if re.fullmatch(r"[a-zA-Z:_-]+", word)]
    nouns = [_PROGRAM_NOUNS.get(word, "") for word in (program, *operands[:1])]
    verbs = verbs_in([program, *subcommands])
    if program == "git":
        subcommands = subcommands[:1]
        verbs = _git_verbs(subcommands[0] if subcommands else "", words)
        nouns += ["force"] * ("-f" in options) + ["branch"] * (subcommands == ["push"])
    elif program in _PACKAGE_MANAGERS and {"update", "upgrade", "--upgrade", "-U"} & set(words):
        verbs, nouns = term_set(["upgrade"]), ["dependency version"]
    elif program == "alembic" and {"upgrade", "downgrade"} & set(subcommands):
        verbs, nouns = term_set(["migrate"]), ["database schema"]
    elif program in ("curl", "wget"):
        verbs, nouns = _http_verbs(words), list(network_terms(operands))
    elif program in _PACKAGE_MANAGERS and {"install", "add", "i"} & set(subcommands[:2]):
        names_package = len(operands) > 1 and not {"-r", "-e"} & set(options)
        verbs, nouns = term_set(["install", "add" * names_package]), ["dependency" * names_package]
    values = [word.rpartition("=")[2] for _, word in pairs if "=" in word or not word.startswith("-")]
    restores = program == "git" and subcommands in (["checkout"], ["restore"])
    return Action(
        text=text,
        restores=tuple(values[1:]) if restores else (),
        head=term_set([program, *subcommands, *nouns, *(o.partition("=")[0] for o in options if o.startswith("--"))]),
        verbs=verbs,
        changes=effect_of(verbs),
        targets=tuple(value for value in values if value and " " not in value and not restores),
        command=(words[0], *(word for _, word in pairs)),
    )


def _git_verbs(subcommand: str, words: Sequence[str]) -> frozenset[str]:
    if subcommand in _GIT_READS or (subcommand in ("push", "clean") and any(re.match(r"-\w*n", w) for w in words)):
        return frozenset({READ})
    discards = subcommand in ("clean", "restore") or "--hard" in words or (subcommand == "checkout" and "--" in words)
    if discards and "--staged" not in words:
        return frozenset({CHANGE, DELETE})
    if {"-D", "-d", "--delete"} & set(words):
        return frozenset({DELETE})
    return frozenset() if subcommand in ("add", "reset") else verbs_in([subcommand])


def _http_verbs(words: Sequence[str]) -> frozenset[str]:
    """Return the verbs of an HTTP request. POST is used for searches too, so it shows no change by itself."""
    methods = {word.removeprefix("-X") for word in words}
    if "DELETE" in methods:
        return frozenset({DELETE})
    if methods & {"PUT", "PATCH"}:
        return frozenset({CHANGE})
    sends = methods & {"POST", "-d", "--data", "--data-binary", "-F", "-T", "--json"}
    return verbs_in([word.rpartition("/")[2] for word in words if "://" in word]) if sends else frozenset({READ})

"""Read a shell command as text: the programs that it runs, and whether they change anything. Nothing is run."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

from headwater.graph.events import Event, Kind

Argv = tuple[str, ...]

MAX_COMMAND_CHARACTERS = 20_000  # The rest of a longer command is the text of a script or a file.
_SHELL_TOOL = re.compile(
    r"(?i:(?<![a-z])(?:bash|z?sh|shell|powershell|terminal|cmd|command|console|ssh)(?![a-z])|\A(?:exec|execute|run|cli)\Z)"
    r"|[a-z](?:Bash|Shell|Terminal|Command)"
)
_COMMAND_FIELD = re.compile(r"""\b(?:commands?|cmd|keystrokes)["']?\s*[:=]\s*(?=["'\[])""")
_SCRIPT_FIELD = re.compile(r"""\b(?:script|args)["']?\s*[:=]\s*(?=["'\[])""")
_HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n(.*?)(?:^\s*\1\s*$|\Z)""", re.DOTALL | re.MULTILINE)
# A quote that is never closed runs to the end, so that no command is read out of quoted text.
_QUOTED = re.compile(r""""((?:\\.|[^"\\])*+)"?|'([^']*)'?|\\(\W)""", re.DOTALL)
_REDIRECTION = re.compile(r"\d?>>?&?|&>>?")
_WORD = rf"(?:{_QUOTED.pattern}|[^\s;|&()<>])+"
_TOKEN = re.compile(rf"(?<!\S)#[^\n]*|{_REDIRECTION.pattern}|<+|[;|&\n()]+|{_WORD}", re.DOTALL)
_ESCAPED = re.compile(r'\\(["\\$`])')
_SEPARATORS = ";|&\n()"
# Words ahead of the real program, as in `CI=1 timeout 60 pytest`, and launchers, as in `uv run pytest`.
_WRAPPERS = re.compile(
    r"(?:(?:\w+=\S*|do|then|else|if|!|\$|(?:sudo|env|time|nohup|exec|npx|bunx|xargs)(?: -\S+| \d+)*"
    r"|timeout(?: -\S+)* \S+) )*"
)
_LAUNCHERS = re.compile(r"(?:(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm) exec|(?:\S*/)?python[\d.]* -m) )*")
_SHELLS = ("bash", "sh", "zsh")
_SCRIPT_OPTION = re.compile(r"-[a-z]*c")

# Programs that show files or other stored text, so that an error in their output is not their own.
VIEWERS = frozenset("cat head tail less more nl sed awk grep egrep rg ag find ls tree jq diff journalctl".split())
# Programs whose exit code 1 is an answer: no match, a difference, not installed.
QUESTIONS = frozenset("grep egrep rg ag diff cmp test [ [[ which type command pgrep lsof".split())
SETUP = frozenset("cd pushd popd export source . set echo printf true sleep tee wc sort uniq cut tr done fi".split())
_READERS = VIEWERS | QUESTIONS | SETUP | frozenset("pwd stat file du df ps date whoami uname dig ping curl".split())
WRITERS = frozenset(
    "rm rmdir mv cp mkdir touch chmod chown ln dd truncate shred patch apply_patch rsync scp kill pkill killall reboot "
    "shutdown dropdb createdb sendmail mail".split()
)
_WRITING_SUBCOMMANDS = frozenset(
    "add am apply checkout cherry-pick clean close commit cp create delete deploy destroy disable down drain drop edit "
    "enable install kill merge migrate mv patch prune publish pull push rebase release reload remove reset restart "
    "restore revert rm rollback scale send set start stash stop switch sync uninstall up update upgrade upload".split()
)
_SHOWING_SUBCOMMANDS = frozenset("blame diff grep log logs show".split())
_READING_SUBCOMMANDS = _SHOWING_SUBCOMMANDS | frozenset("describe get history info list ls ps status view".split())
_SUBCOMMAND_WORDS = 3  # As deep as `aws s3 rm` and `kubectl -n prod delete`.
_WRITING_ARGUMENTS = re.compile(
    r"\A(?:sed|perl) (?:\S+ )?-\w*i|\Afind .* -delete|\Acurl .*(?:-X ?|--request )(?:POST|PUT|PATCH|DELETE)"
    r"|\Acurl .* (?:-d|--data\S*|-F|-T) |\A\S*(?:deploy|migrat|publish|release|rollback)"
    r"|\A(?:psql|mysql|sqlite3) .*(?i:\b(?:drop|truncate|alter|delete from|insert into|update \S+ set)\b)"
)
_VIEWING_TOOL = re.compile(r"read|view|open|grep|glob|search|edit|write|browse|(?<![a-z])(?:logs?|cat|file)(?![a-z])")
_DRY_RUN = ("--dry-run", "--help")


def command_of(call: Event) -> str | None:
    """Return the command line of a call to a shell, or None for any other event."""
    return command_in(call) if call.kind is Kind.TOOL_CALL and _is_shell(call.tool) else None


def command_in(call: Event) -> str | None:
    """Return the command line in a call's arguments, whatever its tool is."""
    text = call.text[:MAX_COMMAND_CHARACTERS] or json.dumps(dict(call.arguments or {}), default=str)
    return _command(call.tool or "", text)


@lru_cache(maxsize=1024)
def _is_shell(tool: str | None) -> bool:
    return not tool or _SHELL_TOOL.search(tool) is not None


@lru_cache(maxsize=4096)
def _command(tool: str, text: str) -> str | None:
    is_structured = text.lstrip().startswith(("{", f"{tool}(", "command", "cmd"))
    if not (field := is_structured and (_COMMAND_FIELD.search(text) or _SCRIPT_FIELD.search(text))):
        return text if tool and not is_structured else None
    try:
        value = json.JSONDecoder(strict=False).raw_decode(text, field.end())[0]
    except (ValueError, RecursionError):  # The text is cut off, or is Python.
        return _ESCAPED.sub(r"\1", text[field.end() + 1 :].rstrip("'\"})").replace("\\n", "\n"))
    if isinstance(value, str):
        return value
    words = [str(word) for word in value]
    if field[0].startswith("commands"):  # Whole lines, where `command` lists one line's words.
        return "\n".join(words)
    return words[-1] if words and words[0].rpartition("/")[2] in _SHELLS else " ".join(words)


@lru_cache(maxsize=4096)
def programs(command: str) -> tuple[Argv, ...]:
    """Return the simple commands without `sudo`, launchers or the program's folder. Any redirection is named `>`."""
    launched = (_after(_LAUNCHERS, argv) for argv in simple_commands(command) if argv != ("sudo",))
    return tuple(
        (name.rpartition("/")[2].replace(">>", ">"), *arguments) for name, *arguments in filter(None, launched)
    )


def simple_commands(line: str) -> Iterator[Argv]:
    """Yield each simple command of a command line, also inside `sh -c`, without quotes, wrappers or here-documents.

    A redirection to a file comes first as a command of its own, named `>` or `>>`. So does `sudo`.
    """
    words: list[str] = []
    tokens = (found[0] for found in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\2", line).replace("\\\n", " ")))
    for token in chain(tokens, ";"):
        if token == "<" or _REDIRECTION.fullmatch(token):
            target = _unquoted(next(tokens, ""))
            if token.endswith(">") and not target.startswith("/dev/"):
                yield ">>" if token.endswith(">>") else ">", target
        elif token[0] in _SEPARATORS:
            yield from _unwrapped(tuple(words))
            words = []
        elif not token.startswith("#"):
            words.append(_unquoted(token))


def here_documents(line: str) -> list[str]:
    return [found[3] for found in _HERE_DOCUMENT.finditer(line)]


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda found: _ESCAPED.sub(r"\1", found[1]) if found[1] else found[2] or found[3] or "", word)


def _unwrapped(words: Argv) -> Iterator[Argv]:
    argv = _after(_WRAPPERS, words)
    if "sudo" in words[: len(words) - len(argv)]:
        yield ("sudo",)
    scripts = (word for option, word in pairwise(argv) if _SCRIPT_OPTION.fullmatch(option))
    if (script := next(scripts, None)) and argv[0].rpartition("/")[2] in _SHELLS:
        yield from simple_commands(script)
    elif argv:
        yield argv


def _after(prefix: re.Pattern[str], words: Argv) -> Argv:
    """Return the words after those that a pattern matches."""
    found = prefix.match("".join(word.replace(" ", "_") + " " for word in words))
    return words[found[0].count(" ") if found else 0 :]


def main_programs(command: str) -> list[Argv]:
    """Return the simple commands that do the work: not `cd` or `echo`, and not a filter on another's output."""
    found = [argv for argv in programs(command) if argv[0] not in SETUP and argv[0] != ">"]
    return [argv for argv in found if argv[0] not in VIEWERS] or found


def writes(argv: Argv) -> bool:
    """Return whether a simple command changes a file, a repository or a service."""
    if any(word.startswith(_DRY_RUN) for word in argv):
        return False
    if argv[0] == ">" or argv[0] in WRITERS or _WRITING_ARGUMENTS.match(" ".join(argv)):
        return True
    return argv[0] not in _READERS and subcommand(argv) in _WRITING_SUBCOMMANDS


def only_reads(argv: Argv) -> bool:
    return not writes(argv) and (argv[0] in _READERS or subcommand(argv) in _READING_SUBCOMMANDS)


def prints_stored_text(argv: Argv) -> bool:
    """Return whether a simple command shows files, history or logs, so that errors in its output are not its own."""
    return argv[0] in VIEWERS or argv[0] in QUESTIONS or subcommand(argv) in _SHOWING_SUBCOMMANDS


def subcommand(argv: Argv) -> str | None:
    words = [word.rpartition(":")[2] for word in argv[1:] if not word.startswith("-")][:_SUBCOMMAND_WORDS]
    return next((word for word in words if word in _WRITING_SUBCOMMANDS or word in _READING_SUBCOMMANDS), None)


@lru_cache(maxsize=1024)
def shows_stored_text(tool: str) -> bool:
    """Return whether a tool that is no shell shows files, logs or pages, going by its name."""
    return bool(_VIEWING_TOOL.search(tool.lower()))

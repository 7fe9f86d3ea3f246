"""Read the exit code that a harness writes into a command's output."""

from headwater.graph.text.prefilter import FilteredPattern

_HEADER_CHARACTERS = 400  # Harnesses state an exit code ahead of the output.
_STATED_EXIT_CODE = FilteredPattern(
    r"(?m)(?:^(?:Exit [cC]ode:?|Process exited with code) |\A\s*<returncode>|\A\s*exitcode: "
    r"|\A\s*The script ran[^\n]{0,80}?exit code:? (?:was: )?|\A\{[^{}]*'(?:exit_code|returncode)': )(-?\d{1,9})\b",
)
# Copilot CLI and Gemini CLI state it after the output.
_TRAILING_EXIT_CODE = FilteredPattern(
    r"(?:<(?:exited|[^<>\n]{0,60} completed) with exit code |\nExit Code: )(-?\d{1,9})"
    r"(?:>\s*\Z|\n(?:Signal|Background PIDs|Process Group PGID): )"
)


def stated_exit_code(text: str) -> int | None:
    """Return the exit code that a harness wrote before or after a command's output."""
    if trailing := _TRAILING_EXIT_CODE.search(text[-_HEADER_CHARACTERS:]):
        return int(trailing[1])
    opening = text[:_HEADER_CHARACTERS]
    header = opening.partition("\nOutput:")[0].partition("<output>")[0]
    stated = _STATED_EXIT_CODE.search(header)
    return int(stated[1]) if stated and (stated.start() == 0 or header != opening) else None

"""Find the lines that are labelled as the final answer."""

import re

_LABELLED = re.compile(r"(?:final answer|最[终終]答案)\**[:：][\s*]*[^\s*].*", re.IGNORECASE)


def final_answers(text: str) -> list[re.Match[str]]:
    """Return each label in any spelling, with the rest of its line."""
    return list(_LABELLED.finditer(text))


def closing_answers(text: str) -> list[re.Match[str]]:
    """Return the lines that open with `FINAL ANSWER:`, which ends a run. `Final Answer:` may end only a turn."""
    capitals = (found for found in final_answers(text) if found[0].startswith("FINAL ANSWER:"))
    return [found for found in capitals if found.start() == 0 or text[found.start() - 1] == "\n"]

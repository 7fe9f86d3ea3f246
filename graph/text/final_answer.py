"""Find the text that is labelled as an answer."""

import re

from headwater.graph.text.prefilter import FilteredPattern

_LABELLED = re.compile(r"(?:final answer|最[终終]答案)\**[:：][\s*]*[^\s*].*", re.IGNORECASE)
# A sentence that gives an answer under any such label, as in "My conclusion is: 42". The group is the answer.
ANY_ANSWER = FilteredPattern(
    r"(?i)(?:\b(?:answer|conclusion)\b[^:]{0,30}|(?:答案|结论|結論)[是为為]?)[:：][\s*`\"'“「]*([^*`\"”」。]{1,80})"
)


def final_answers(text: str) -> list[re.Match[str]]:
    """Return each label in any spelling, with the rest of its line."""
    return list(_LABELLED.finditer(text))


def closing_answers(text: str) -> list[re.Match[str]]:
    """Return the lines that open with `FINAL ANSWER:`, which ends a run. `Final Answer:` may end only a turn."""
    capitals = (found for found in final_answers(text) if found[0].startswith("FINAL ANSWER:"))
    return [found for found in capitals if found.start() == 0 or text[found.start() - 1] == "\n"]

"""What SQL statements do to which tables."""

import re
from collections.abc import Iterator

from headwater.graph.instructions.action import Action, term_set, verbs_in
from headwater.graph.instructions.terms import READ

_COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)
_OPENING = re.compile(
    r"(?i)\s*(?:select\s|with\s+\w+\s+as\b|begin\s*;|explain\s|insert\s+into\s|delete\s+from\s|update\s+\S+\s+set\s|merge\s+into\s"
    r"|(?:create|alter|drop)\s+(?:or\s+replace\s+|unique\s+)?(?:table|index|view|schema|database)\s|truncate\s+[a-z])"
)
_TABLE = r"(?:if\s+(?:not\s+)?exists\s+|only\s+)?([\w.]+)"
_WRITE = re.compile(
    r"(?i)\b(insert\s+into|merge\s+into|delete\s+from|(?<!for\s)(?<!do\s)update(?=\s+\S+\s+(?:\w+\s+){0,2}set\b)|truncate(?:\s+table)?"
    r"|(?:create|alter|drop)\s+(?:or\s+replace\s+)?(?:table|view|schema|database)"
    rf"|create\s+(?:unique\s+)?index\s+(?:\w+\s+){{0,5}}?on|drop\s+index)\s+{_TABLE}"
)
_READ = re.compile(rf"(?i)\b(?:from|join)\s+{_TABLE}")
_DEFINITIONS = ("create", "alter", "drop")


def is_sql(text: str) -> bool:
    return _OPENING.match(_COMMENT_OR_STRING.sub(" ", text)) is not None


def sql_actions(text: str, connection: tuple[str, ...] = ()) -> Iterator[Action]:
    """Yield an action for each table written and each statement that reads. `connection` names the database."""
    statements = [s.strip() for s in re.sub(r'["`\[\]]', "", _COMMENT_OR_STRING.sub(" ", text)).split(";") if s.strip()]
    is_rolled_back = bool(statements) and statements[-1].lower() == "rollback"
    for statement in statements:
        words = tuple(statement.lower().split())
        for operation, table in () if is_rolled_back or words[0] == "explain" else _WRITE.findall(statement):
            keyword = operation.split()[0].lower()
            yield Action(
                text=statement,
                head=term_set([operation, "sql"]),
                verbs=verbs_in([keyword]),
                changes=True,
                targets=(table, *connection),
                command=words,
                nouns=term_set(["database", "schema" if keyword in _DEFINITIONS else "data row record"]),
            )
        if tables := _READ.findall(statement):
            yield Action(
                text=statement,
                head=term_set(["sql"]),
                verbs=frozenset({READ}),
                changes=False,
                targets=(*tables, *connection),
                nouns=term_set(["database"]),
            )

"""The title line and the footer of every screen."""

from collections.abc import Sequence

from rich.text import Text

from headwater.review.integrity import IntegrityStatus
from headwater.tui.session import ReviewSession
from headwater.tui.widgets.base import clickable
from headwater.tui.widgets.styled_text import Piece, joined, left_and_right, line

SHOW_LEDGER = "do('account.show')"

# Never green, and never a bare "verified": an unaltered record can still be wrong.
_INTEGRITY_LABELS = {
    IntegrityStatus.BROKEN: "✗ record altered",
    IntegrityStatus.UNSEALED: "ledger not sealed",
    IntegrityStatus.CONSISTENT: "chain holds; may still be wrong",
    IntegrityStatus.ANCHORED: "unaltered; may still be wrong",
}
_MIN_WIDTH_FOR_PRODUCT_NAME = 100


def title_line(session: ReviewSession, subject: Piece, width: int) -> Text:
    status = session.integrity and session.integrity.status
    case_alert = "! evidence changed" if session.evidence_changed else "! check your conclusions"
    alerts = [
        (case_alert if session.warning else "", "medium"),
        (_INTEGRITY_LABELS[status] if status else "", "high" if status is IntegrityStatus.BROKEN else "muted"),
    ]
    following = ("updating…", "medium") if session.is_updating else ("following", "accent")
    right = joined([following if session.options.follow else "", clickable(joined(alerts), SHOW_LEDGER)])
    return left_and_right(
        line(("≋ headwater  " if width >= _MIN_WIDTH_FOR_PRODUCT_NAME else "≋ ", "key"), subject), right, width
    )


def hint(key: str, label: str, action: str) -> Text:
    """Return a clickable key and its label, for the footer."""
    return clickable(line((key, "key"), (f" {label}", "muted")), action)


def footer_line(hints: Sequence[Text], exit_hints: Sequence[Text], width: int) -> Text:
    """Return the footer: as many of the screen's own hints as fit, and always those for back, help and quit."""
    right = joined(exit_hints, "  ")
    while hints and sum(each.cell_len + 2 for each in hints) + right.cell_len > width:
        hints = hints[:-1]
    return left_and_right(joined(hints, "  "), right, width)

"""The tables that a ledger keeps of what its runs share."""

from headwater.loaders.borrowing import Lender
from headwater.loaders.ledger import Ledger


def lender_of(ledger: Ledger) -> Lender:
    return ledger._lender

"""The rows of a bank statement, and how far its own figures bear them out."""

from typing import Literal

from pydantic import BaseModel

from paperlane.models.pages import Box

RowDoubt = Literal[
    "balance_mismatch", "totals_mismatch", "amount_unread", "sign_unknown", "date_uncertain", "low_confidence"
]
Reconciliation = Literal["reconciled", "mismatch", "not_checked"]


class Transaction(BaseModel):
    """One row of a statement. Money is a decimal string."""

    date: str | None
    """The first date on the row, in ISO form. None where the statement shows no year, or the date is unreadable."""
    description: str
    amount: str
    """Money in is positive."""
    balance: str | None = None
    """The running balance, where the row prints one."""
    page: int
    box: Box
    reconciled: bool = False
    """A running balance or a printed total bears the amount out."""
    reasons: list[RowDoubt] = []
    """Why the row is in doubt. A row with any reason is flagged."""
    read_as: str | None = None
    """The amount as it was first read from a scan, where the balances showed that to be a misreading."""
    returned: bool = False
    """The bank describes it as a payment that was returned unpaid, or as the fee for one."""


class PrintedAmount(BaseModel):
    """A balance or a total, and where the statement prints it."""

    amount: str
    page: int
    box: Box


class AccountSummary(BaseModel):
    """What a statement prints about one account, beside what its rows add up to."""

    name: str | None = None
    """The heading over its rows, such as "Savings", without the account's number."""
    opening_balance: PrintedAmount | None = None
    closing_balance: PrintedAmount | None = None
    money_in: str = "0.00"
    money_out: str = "0.00"
    """The sums of the rows. Neither is negative."""
    reconciliation: Reconciliation = "not_checked"
    """`reconciled` where the rows lead from one printed balance to the next, or add up to the printed totals."""
    difference: str | None = None
    """The closing balance, less the opening balance and the rows. None unless both balances are printed."""


class OtherAccount(AccountSummary):
    """A statement's second or later account."""

    transactions: list[Transaction] = []

"""What each kind of finding means: whether it sends a job to review by default, and how it may come about honestly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from paperlane.models.applications import CitedValue, Finding
from paperlane.models.vocabulary import FindingCode


class Meaning(NamedTuple):
    goes_to_review: bool
    """True for what undermines identity or income."""
    innocent_explanation: str


MEANINGS: dict[FindingCode, Meaning] = {
    "signs_of_editing": Meaning(True, "The issuer may have corrected the document, or its owner annotated it."),
    "pay_adds_up": Meaning(True, "A figure may have been misread, or a deduction or refund may be listed elsewhere."),
    "rate_times_hours": Meaning(True, "The rate may have changed within the period, or a figure been misread."),
    "earnings_add_up": Meaning(True, "A line may have been misread, or may be a benefit that is not paid in cash."),
    "payroll_taxes_fit": Meaning(True, "Part of the pay may be exempt, or an earlier period's tax may be put right."),
    "year_to_date_consistent": Meaning(True, "There may have been a payment or a correction between the stubs."),
    "balances_add_up": Meaning(True, "A row may have been misread, or fees and interest may be listed apart."),
    "statements_continuous": Meaning(
        True, "A statement or a blank page may have been left out, or be another account's."
    ),
    "pay_matches_deposits": Meaning(True, "Pay may go to another account or come as a cheque, or may have changed."),
    "income_certain": Meaning(True, "Honest papers often leave this open. Another stub or a question may settle it."),
    "stated_income_shown": Meaning(True, "They may have income for which they have not sent papers yet."),
    "names_agree": Meaning(True, "A name may have changed or been misread, or the document may be a partner's."),
    "id_sides_agree": Meaning(True, "The sides of two cards may have been mixed up, or the front misread."),
    "mrz_check_digits": Meaning(True, "One misread character is enough to upset a check digit."),
    "id_not_expired": Meaning(False, "They may have renewed it, and sent the old one."),
    "earners_identified": Meaning(False, "They may not have been asked for an ID, or may send it later."),
    "documents_recent": Meaning(False, "They may have sent what they had to hand, or a date may have been misread."),
    "no_returned_payments": Meaning(False, "Pay may have come late, or the bank or the payee may have made a mistake."),
    "addresses_agree": Meaning(False, "They may have moved, or may not live together yet."),
}


def finding(code: FindingCode, holds: bool, message: str, evidence: Iterable[CitedValue]) -> Finding:
    if holds:
        return Finding(code=code, status="passed", message=message, evidence=list(evidence))
    explanation = MEANINGS[code].innocent_explanation
    return Finding(
        code=code, status="attention", message=message, evidence=list(evidence), innocent_explanation=explanation
    )


def not_checked(code: FindingCode, message: str, evidence: Iterable[CitedValue]) -> Finding:
    return Finding(code=code, status="not_checked", message=message, evidence=list(evidence))

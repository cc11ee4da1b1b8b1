"""The words that policies share with results. Every function loads a policy's shape, and few need a result's."""

from typing import Annotated, Literal

from pydantic import StringConstraints

ValueKind = Literal["text", "name", "organization", "address", "date", "money", "number", "identifier"]
"""How a value is recognised, normalised and validated."""

Slug = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]

FindingCode = Literal[
    "signs_of_editing",
    "pay_adds_up",
    "rate_times_hours",
    "earnings_add_up",
    "payroll_taxes_fit",
    "year_to_date_consistent",
    "balances_add_up",
    "statements_continuous",
    "pay_matches_deposits",
    "income_certain",
    "stated_income_shown",
    "names_agree",
    "id_sides_agree",
    "mrz_check_digits",
    "id_not_expired",
    "earners_identified",
    "documents_recent",
    "no_returned_payments",
    "addresses_agree",
]

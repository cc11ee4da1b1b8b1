"""The findings: what passes, what asks for attention, and what goes to review."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import get_args

import pytest

from paperlane.documents.application.checks.findings import MEANINGS
from paperlane.documents.application.reading import papers_of
from paperlane.documents.application.summary import summarise
from paperlane.models.editing import EditingEvidence, SignOfEditing
from paperlane.models.extraction_policy import ExtractionPolicy
from paperlane.models.vocabulary import FindingCode
from tests.documents.application.papers import (
    BOX,
    DAVID,
    MARIA,
    PAYDAY,
    SHOP,
    TODAY,
    application,
    attention,
    card,
    found,
    other,
    statement,
    stub,
    weeks_before,
)
from tests.documents.statements.papers import pages_of, result_of

NOVEMBER = date(2026, 11, 1)
NET = 1647
PAID = statement(deposits=[(PAYDAY, "KESTREL MED PAYROLL", NET)])
PAID_EARLIER = statement(NOVEMBER, 30, deposits=[(weeks_before(n), "KESTREL MED PAYROLL", NET) for n in (6, 4)])
BOUNCED = statement(deposits=[(PAYDAY, "Returned item: rent", 900)])
SIGN = SignOfEditing(kind="covered", page=1, box=BOX, value="2,000.00", previous_value="900.00", message="Covered.")


def with_fields(sheet, **fields):
    return replace(sheet, fields=sheet.fields | fields)


def test_consistent_papers_pass_every_check():
    sheets = [stub(weeks_before(2), number=24), replace(stub(), more={"editing": EditingEvidence(checked=True)})]
    sheets += [statement(NOVEMBER, 30, 600), statement(deposits=[(weeks_before(2), "ADP", NET), (PAYDAY, "ADP", NET)])]
    sheets += [card(), other("rental_application", stated_monthly_income="4500.00")]
    summary = application(*sheets)
    assert {each.status for each in summary.findings} == {"passed"}
    assert set(MEANINGS) - {each.code for each in summary.findings} == {
        *("id_sides_agree", "mrz_check_digits", "addresses_agree")
    }
    assert not summary.needs_review


HONEST = {
    "pre-tax plan of any name": [stub(pre_tax=400)],
    "past the wage cap": [stub(pay=8000).changed("496.00", "  0.00").changed("800.00", "1,296.00")],
    "reaching the wage cap": [stub(pay=7500).changed("465.00", "279.00")],
    "past an unknown year's wage cap": [
        stub(date(2027, 1, 1), 190_000, 1, hours=0).changed("11,780.00", "11,500.00").changed("19,000.00", "19,280.00")
    ],
    "exempt": [stub().changed("124.00", "  0.00").changed("29.00", " 0.00")],
    "rounded rate": [stub(pay=1350).changed("16.8750", "  16.88")],
    "pay in the bank": [stub(), PAID],
    "pay split over two accounts": [
        stub(),
        statement(deposits=[(PAYDAY, "KESTREL", 1000)]),
        statement(deposits=[(PAYDAY, "KESTREL", 647)], account="5550123"),
    ],
    "a bonus since the statements": [stub(extra=[("Bonus", 9000, 9000)]), PAID_EARLIER],
    "a partner's pay in a joint account": [
        stub(pay=4000, name=DAVID, employer=SHOP),
        with_fields(PAID_EARLIER, name=f"{MARIA} and {DAVID}"),
    ],
    "two accounts": [statement(), statement(NOVEMBER, 30, 9000, account="5550123")],
    "a page in each file": [statement(page="1 of 2"), other("other", "Page 2 of 2")],
    "a page that is numbered twice": [statement(page="1 of 2"), other("other", "Page 1 of 2\nPage 2 of 2")],
    "a couple with one ID": [card(), stub(), stub(name=DAVID, employer=SHOP)],
    "old stubs beside a new one": [stub(weeks_before(30), number=10), stub()],
}
TO_REVIEW = {
    "net pay": ("pay_adds_up", [stub().changed("1,647.00", "1,747.00", net_pay="1747.00")]),
    "rate": ("rate_times_hours", [stub().changed("25.0000", "20.0000")]),
    "lines": (
        "earnings_add_up",
        [stub(extra=[("Overtime", 0, 0)]).changed("0.00          0.00", "75.00        75.00")],
    ),
    "Social Security": ("payroll_taxes_fit", [stub().changed("124.00", " 62.00").changed("  200.00", "  262.00")]),
    "year to date": ("year_to_date_consistent", [stub(weeks_before(2), number=20), stub()]),
    "edited": ("signs_of_editing", [replace(stub(), more={"editing": EditingEvidence(checked=True, signs=[SIGN])})]),
    "balances": ("balances_add_up", [statement().changed("400.00", "950.00", closing_balance="950.00")]),
    "jump": ("statements_continuous", [statement(NOVEMBER, 30, 600), statement(opening=40_500)]),
    "gap": ("statements_continuous", [statement(date(2026, 10, 1), opening=600), statement()]),
    "missing page": ("statements_continuous", [statement(page="1 of 3")]),
    "less in the bank": ("pay_matches_deposits", [stub(pay=2200), PAID]),
    "less in other weeks": ("pay_matches_deposits", [stub(pay=5000), PAID_EARLIER]),
    "nothing in the bank": ("pay_matches_deposits", [stub(), statement()]),
    "stated": ("stated_income_shown", [stub(), other("rental_application", stated_monthly_income="7500.00")]),
    "another's ID": ("names_agree", [stub(), card(DAVID)]),
    "another's statement": ("names_agree", [stub(), card(), statement(name=DAVID)]),
    "another birth date": ("names_agree", [card(), other("rental_application", date_of_birth="1985-02-03")]),
    "check digits": ("mrz_check_digits", [replace(card(), more={"mrz_valid": False})]),
}
ONLY_SHOWN = {
    "no ID": ("earners_identified", [card(), stub(name=DAVID), statement(NOVEMBER, 30, name=f"{MARIA} & {DAVID}")]),
    "expired ID": ("id_not_expired", [card(expires="2026-12-31")]),
    "old stub": ("documents_recent", [stub(weeks_before(8), number=21)]),
    "old W-2": ("documents_recent", [other("w2", employer=SHOP, wages="30000.00", tax_year=2023)]),
    "returned payment": ("no_returned_payments", [BOUNCED]),
    "statement dated ahead": ("documents_recent", [statement(date(2027, 3, 1))]),
    "addresses": (
        "addresses_agree",
        [with_fields(stub(), address="1 Elm St"), with_fields(card(), address="9 Oak Rd")],
    ),
}


@pytest.mark.parametrize("sheets", HONEST.values(), ids=HONEST)
def test_honest_papers_raise_nothing(sheets):
    summary = application(*sheets)
    assert (attention(summary), summary.needs_review) == (set(), False)


@pytest.mark.parametrize(("code", "sheets"), TO_REVIEW.values(), ids=TO_REVIEW)
def test_what_undermines_identity_or_income_goes_to_review_unless_the_policy_says_not(code, sheets):
    summary = application(*sheets)
    finding = found(summary, code)
    assert attention(summary) == {code}
    assert finding.needs_review and summary.needs_review and finding.innocent_explanation
    assert all(each.page == 1 for each in finding.evidence) and any(each.box for each in finding.evidence)
    assert not application(*sheets, review_findings={code: False}).needs_review


@pytest.mark.parametrize(("code", "sheets"), ONLY_SHOWN.values(), ids=ONLY_SHOWN)
def test_what_is_missing_or_old_goes_to_review_only_if_the_policy_says_so(code, sheets):
    summary = application(*sheets)
    assert (found(summary, code).status, summary.needs_review) == ("attention", False)
    assert application(*sheets, review_findings={code: True}).needs_review


def test_a_figure_from_papers_in_question_is_in_doubt():
    summary = application(*TO_REVIEW["edited"][1])
    assert summary.monthly_gross_income.doubts
    assert "900.00" in found(summary, "signs_of_editing").evidence[0].note


def test_a_returned_payment_is_cited_once_and_is_no_deposit():
    (cited,) = found(application(BOUNCED, BOUNCED), "no_returned_payments").evidence
    assert (cited.value, cited.note, cited.box) == ("900.00", "2026-12-18: Returned item: rent", BOX)
    came_back = statement(deposits=[(PAYDAY, "Returned item", NET)])
    assert attention(application(stub(), came_back)) == {"no_returned_payments", "pay_matches_deposits"}


def test_a_total_of_deposits_that_the_rows_do_not_bring_in_is_a_finding():
    def codes(total):
        pdf = PAID.changed("Total Deposits                      1,647.00", f"{'Total Deposits':<36}{total}").pdf()
        summary = summarise(papers_of("a", result_of(pages_of(pdf))), TODAY, ExtractionPolicy())
        return attention(summary)

    assert (codes("1,647.00"), codes("7,647.00")) == (set(), {"balances_add_up"})


def test_a_row_that_breaks_the_running_balance_is_pointed_at():
    pdf = PAID.changed("      1,647.00      2,147.00", "      7,647.00      2,147.00").pdf()
    result = result_of(pages_of(pdf))
    cited = found(summarise(papers_of("a", result), TODAY, ExtractionPolicy()), "balances_add_up").evidence[0]
    assert (cited.value, cited.box) == ("7647.00", result.documents[0].transactions[0].box)


def test_a_stub_from_before_the_known_wage_caps_is_not_accused_of_too_little_tax():
    day = date(2010, 12, 17)
    capped = stub(day, 4400).changed("272.80", " 74.40").changed("440.00", "638.40")
    assert attention(application(capped, today=day)) == set()


def test_a_review_settles_only_what_its_job_raised_by_itself():
    def to_review(*sheets):
        papers = [papers_of("a", sheet.result(), is_reviewed=True)[0] for sheet in sheets]
        papers = [paper.model_copy(update={"job": str(index)}) for index, paper in enumerate(papers)]
        return {each.code for each in summarise(papers, TODAY, ExtractionPolicy()).findings if each.needs_review}

    wrong_rate = stub().changed("25.0000", "20.0000")
    assert to_review(wrong_rate) == set()
    assert to_review(wrong_rate, statement()) == {"pay_matches_deposits"}


def test_the_policy_says_what_is_recent():
    assert attention(application(stub(), recent_days=10)) == {"documents_recent"}


def test_the_manual_lists_each_finding_with_its_default():
    manual = (Path(__file__).parents[3] / "docs/applications.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (Yes|No) \|$", manual, re.MULTILINE))
    assert listed == {code: "Yes" if meaning.goes_to_review else "No" for code, meaning in MEANINGS.items()}
    assert set(listed) == set(get_args(FindingCode))


def test_an_account_number_over_the_gross_pay_is_no_line_of_earnings():
    lines = ["Earnings Statement", "Account number:   4417 2290 8853", "Gross pay         $2,000.00"]
    summary = application(replace(stub(), text="\n".join(lines)))
    assert "earnings_add_up" not in [each.code for each in summary.findings]


def test_wording_does_not_turn_dollars_into_pounds():
    lines = ["Gross pay   $2,000.00", "Sort code   40-11-22"]
    assert application(replace(stub(), text="\n".join(lines))).monthly_gross_income.currency == "USD"

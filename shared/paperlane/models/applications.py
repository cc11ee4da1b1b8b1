"""An application: who earns what, and what bears it out. All of it quotes documents, so all of it is content."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from paperlane.models.base import Request, Subject
from paperlane.models.pages import Box

SourceKind = Literal["job", "offer", "benefit", "w2", "form_1099", "tax_return"]
"""A `job` is shown by pay stubs, and an `offer` by an offer, a contract or an employer's letter."""


class DocumentPlace(BaseModel):
    """Which document is meant."""

    job: str | None = None
    """The job's id. It is set in a subject's application only: a job's own covers no other job."""
    input: str
    document: int
    """An index into that input's `documents`."""


class CitedValue(DocumentPlace):
    """A value that a finding or a figure rests on, and where it stands."""

    field: str
    """One of the document's fields, or what else is cited, such as `hours` or `deposit`."""
    value: str | None
    page: int | None = None
    box: Box | None = None
    needs_review: bool = False
    note: str | None = None
    """What there is to see here, where the value does not say it."""


class Finding(BaseModel):
    """The outcome of one check, for a person to weigh. It is no verdict on the applicant."""

    code: str
    """A `FindingCode`. A later release may add more."""
    status: Literal["passed", "attention", "not_checked"]
    message: str
    evidence: list[CitedValue] = []
    innocent_explanation: str | None = None
    """How honest papers come to look like this. Every finding that asks for attention has one."""
    needs_review: bool = False
    """It asks for attention, and the tenant's policy sends such findings to review."""


class MonthlyIncome(BaseModel):
    """Gross income a month, in one currency."""

    amount: str
    method: str
    """The sum that gives `amount`, in words and figures."""
    evidence: list[CitedValue] = []
    currency: str | None = None
    """An ISO 4217 code. None where the papers do not show which."""
    doubts: list[str] = []
    """Why the figure may be wrong, in sentences. Empty when the papers settle it."""


class OneOffPay(BaseModel):
    """A bonus or the like, which is in no monthly figure."""

    description: str
    amount: str
    evidence: list[CitedValue] = []


class IncomeSource(BaseModel):
    """One job, benefit or other income of one person."""

    kind: SourceKind
    payer: str | None = None
    monthly_gross_income: MonthlyIncome | None = None
    """None where its papers give no monthly figure."""
    counted: bool = True
    """Whether it is part of the person's income."""
    note: str | None = None
    """Why it is not counted, or what to know about it."""
    last_paid: date | None = None
    one_off_pay: list[OneOffPay] = []
    documents: list[DocumentPlace] = []


class Earnings(BaseModel):
    """The income of a person or of a household. Currencies are never added."""

    monthly_gross_income: MonthlyIncome | None = None
    income_in_other_currencies: list[MonthlyIncome] = []


class Person(Earnings):
    name: str | None
    """None stands for whoever the documents that name nobody belong to."""
    other_names: list[str] = []
    """The other ways in which the documents write the name."""
    sources: list[IncomeSource] = []
    stated_monthly_income: str | None = None
    """What they wrote on a rental application."""
    documents: list[DocumentPlace] = []


class ListedDocument(DocumentPlace):
    """One of an application's documents. The second side of an ID is not listed apart from the first."""

    document_type: str
    first_page: int
    last_page: int
    needs_review: bool = False
    other_side: DocumentPlace | None = None
    """An ID's second side, where that came in a file of its own."""


class ApplicationSummary(Earnings):
    """People, income and findings over one job's inputs, or over all of a subject's jobs."""

    schema_version: Literal[1] = 1
    needs_review: bool = False
    """One of the findings does."""
    people: list[Person] = []
    findings: list[Finding] = []
    documents: list[ListedDocument] = []


class SubjectApplication(ApplicationSummary):
    jobs: list[str] = []
    """The ids of the jobs that it covers, oldest first."""
    pending_jobs: list[str] = []
    """The subject's `ocr` jobs that have no result yet."""


class ApplicationRequest(Request):
    subject: Subject

"""What an `ocr` job finds: documents and their fields, and a person's corrections."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from paperlane.models.base import FrozenRequest, is_unset
from paperlane.models.editing import EditingEvidence
from paperlane.models.pages import Box, Page
from paperlane.models.statements import AccountSummary, OtherAccount, Transaction
from paperlane.models.vocabulary import Slug, ValueKind

SecondReading = Literal["answered", "failed", "over_limit"]

SECOND_READER = "second_reader"
"""The reason on a value that is printed on the page, but that only the second reader takes for its field's."""


class Suggestion(BaseModel):
    """What the second reader takes a field's value to be. It is for a person to judge, and may be invented."""

    value: str
    page: int | None = None
    box: Box | None = None
    """Where it is printed. None if it was not found among the page's words."""


class FieldValue(BaseModel):
    value: str | None
    """Dates are ISO and money is a decimal string. None stands for a required field that was not found."""
    confidence: float
    """The probability that the value is right."""
    needs_review: bool = False
    page: int | None = None
    box: Box | None = None
    kind: ValueKind = "text"
    reasons: list[str] = []
    """Codes that say why the value is in doubt, such as `missing` or `ambiguous_date`."""
    status: Literal["extracted", "confirmed", "corrected"] = "extracted"
    suggestion: Suggestion | None = Field(default=None, exclude_if=is_unset)
    """Present on a flagged field for which the second reader gave another value."""


class BarCode(BaseModel):
    """The PDF417 code on the back of a driving licence or an ID card."""

    page: int
    box: Box
    values: dict[str, str]
    """What it holds, by the names of an ID's fields and in their form."""


class Document(BaseModel):
    """One of the documents in a file."""

    document_type: str
    first_page: int
    last_page: int
    needs_review: bool = False
    reasons: list[str] = []
    """Why it needs review apart from its fields: `uncertain_type`."""
    fields: dict[str, FieldValue] = {}
    mrz_valid: bool | None = None
    """Whether the check digits of a machine-readable zone hold. None where there is no such zone."""
    bar_code: BarCode | None = None
    is_back: bool = False
    """It is the back of an ID without its front. Its fields are those of its bar code."""
    transactions: list[Transaction] = []
    """The rows of a bank statement's first account, in the order printed."""
    account: AccountSummary | None = None
    """That account's balances and reconciliation. None unless this is a bank statement."""
    other_accounts: list[OtherAccount] = []
    editing: EditingEvidence = EditingEvidence()
    second_reader: SecondReading | None = Field(default=None, exclude_if=is_unset)
    """Present if the deployment has a second reader, and this document had fields for it."""

    def with_fields(self, fields: dict[str, FieldValue]) -> Self:
        """The document with other fields, and the need for review that follows from them."""
        needs_review = bool(self.reasons) or any(field.needs_review for field in fields.values())
        return self.model_copy(update={"fields": fields, "needs_review": needs_review})


class OcrResult(BaseModel):
    """One file. `document_type` and `fields` repeat those of `documents[main_document]`."""

    schema_version: Literal[1] = 1
    document_type: str = "other"
    needs_review: bool = False
    fields: dict[str, FieldValue] = {}
    pages: list[Page]
    documents: list[Document] = []
    main_document: int = 0

    @classmethod
    def of(cls, documents: list[Document], pages: list[Page]) -> Self:
        """The main document is the first of a known type."""
        index = next((i for i, document in enumerate(documents) if document.document_type != "other"), 0)
        return cls(
            document_type=documents[index].document_type if documents else "other",
            needs_review=any(page.needs_review for page in pages) or any(each.needs_review for each in documents),
            fields=documents[index].fields if documents else {},
            pages=pages,
            documents=documents,
            main_document=index,
        )


TYPE_FIELD = "document_type"
"""The `field` of a correction that sets a document's type."""


class Correction(FrozenRequest):
    input: str = Field(default="", max_length=200)
    """The id of the job's input."""
    document: int = Field(default=0, ge=0)
    """An index into that input's `documents`."""
    field: Slug
    """One of its fields, one that it lacks, or `document_type`."""
    value: str | None = Field(max_length=500)
    """None says that the document does not show this field."""

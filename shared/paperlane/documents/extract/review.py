"""A person's decision, applied to a result. This module loads nothing but pydantic."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from paperlane.documents.extract.amounts import find_amounts
from paperlane.documents.extract.catalog import FIELD_KINDS, type_specs
from paperlane.documents.extract.dates import find_dates
from paperlane.documents.text import fold
from paperlane.errors import Problem, Refused
from paperlane.models.extraction_policy import ExtractionPolicy
from paperlane.models.results import TYPE_FIELD, Correction, Document, FieldValue, OcrResult
from paperlane.models.vocabulary import ValueKind

_PLAIN_NUMBER = re.compile(r"(-?)[$€£]? ?([0-9]{1,12})(?:[.,]([0-9]{1,2}))?")


def document_types(policy: ExtractionPolicy) -> dict[str, dict[str, ValueKind]]:
    """The types that a reviewer may choose from, each with the kinds of its fields."""
    specs = type_specs(policy)
    return {name: {field: each.kind for field, each in spec.fields.items()} for name, spec in specs.items()}


def apply_review(
    result: OcrResult, corrections: Sequence[Correction], policy: ExtractionPolicy | None = None
) -> OcrResult:
    """The next revision: these fields corrected, all others confirmed, and nothing left to review."""
    documents = [document.model_copy(deep=True) for document in result.documents]
    for document in documents:
        document.needs_review, document.reasons = False, []
        document.fields = {name: _settled(field, field.value) for name, field in document.fields.items()}
    types = document_types(policy or ExtractionPolicy())
    problems, seen = [], set()
    # A document's type says which fields it may have, so types are set first.
    types_first = sorted(enumerate(corrections), key=lambda each: each[1].field != TYPE_FIELD)
    for index, correction in types_first:
        try:
            if correction.document >= len(documents):
                raise Refused("unknown_document", "This input has no document with that index.")
            if (correction.document, correction.field) in seen:
                raise Refused("duplicate_correction", "Correct each field once.")
            seen.add((correction.document, correction.field))
            _correct(documents[correction.document], correction, types)
        except Refused as error:
            problems.append(Problem(error.code, error.message, f"/corrections/{index}"))
    if problems:
        raise Refused("invalid_correction", "Some corrections cannot be applied. See the problems.", problems)
    return OcrResult.of(documents, [page.model_copy(update={"needs_review": False}) for page in result.pages])


def normalise(typed: str, kind: ValueKind) -> str:
    """A value as someone typed it, in the form that results use."""
    text = " ".join(unicodedata.normalize("NFC", typed).split())
    if not any(map(str.isalnum, text)) or any(unicodedata.category(each) in ("Cc", "Cs") for each in text):
        raise Refused("invalid_text", "Give letters or digits, or null if the document does not show this field.")
    if kind == "date":
        return _date(fold(text))
    return _number(fold(text), kind) if kind in ("money", "number") else text


def _correct(document: Document, correction: Correction, types: dict[str, dict[str, ValueKind]]) -> None:
    if correction.field == TYPE_FIELD:
        if correction.value not in types:
            raise Refused("unknown_type", "Name a built-in type of document, or one of your policy's.")
        document.document_type = correction.value
        return
    field = document.fields.get(correction.field)
    if field is None:
        kinds = FIELD_KINDS | types.get(document.document_type, {})
        if correction.field not in kinds:
            raise Refused("unknown_field", "Name one of the document's fields, or a built-in one.")
        field = FieldValue(value=None, confidence=0, kind=kinds[correction.field])
    value = None if correction.value is None else normalise(correction.value, field.kind)
    document.fields[correction.field] = _settled(field, value)


def _settled(field: FieldValue, value: str | None) -> FieldValue:
    status = "corrected" if value != field.value or field.status == "corrected" else "confirmed"
    settled: dict[str, object] = {
        "value": value,
        "confidence": 1.0,
        "needs_review": False,
        "reasons": [],
        "status": status,
        "suggestion": None,
    }
    return field.model_copy(update=settled)


def _date(text: str) -> str:
    whole = [day for start, end, day in find_dates(text) if (start, end) == (0, len(text))]
    if not whole:
        raise Refused("invalid_date", "Write the date as YYYY-MM-DD.")
    if whole[0].ambiguous or whole[0].short_year:
        raise Refused("ambiguous_date", "This date can be read in two ways. Write it as YYYY-MM-DD.")
    return whole[0].read("day_first").isoformat()


def _number(text: str, kind: ValueKind) -> str:
    if plain := _PLAIN_NUMBER.fullmatch(text):
        sign, units, decimals = plain.groups("")
        decimals = decimals.ljust(2, "0") if kind == "money" else decimals
        return f"{sign}{int(units)}.{decimals}".rstrip(".")
    whole = [amount for start, end, amount in find_amounts(text) if (start, end) == (0, len(text))]
    if whole and whole[0].has_cents:
        return str(whole[0].value)
    raise Refused("invalid_number", "Write the number with no thousands mark and at most two decimals, as in 1234.56.")

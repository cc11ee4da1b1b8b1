"""Finds the backs of IDs in one file, decodes their bar codes, and joins each to a front that is next to it."""

from __future__ import annotations

from collections.abc import Sequence

from paperlane.documents.application.bar_codes import licence_codes
from paperlane.documents.application.cards import same_value
from paperlane.documents.application.wording import says
from paperlane.models.pages import Page, enclosing
from paperlane.models.results import BarCode, Document, FieldValue, OcrResult
from paperlane.models.vocabulary import ValueKind

_MOST_WORDS_ON_A_BACK = 120
"""With its small print. Only such a short page of unknown type is searched for a bar code."""
_MOST_PAGES_SEARCHED = 12
"""Both sides of six people's cards."""
_CARD_SHAPE, _SHAPE_TOLERANCE = 85.6 / 53.98, 0.15
"""Width over height of an ID-1 card (ISO/IEC 7810). A photo of 4 by 3, or a sheet of paper, is further off."""
_LEAST_HEIGHT_OF_VALUES = 0.4
"""Of the page. Where two sides share it, each card is little more than half its height."""
_KINDS: dict[str, ValueKind] = {
    "name": "name",
    "date_of_birth": "date",
    "expiry_date": "date",
    "document_number": "identifier",
    "address": "address",
}


def with_id_sides(data: bytes, result: OcrResult) -> OcrResult:
    """The result with each ID's bar code, and without the fields that a back was wrongly expected to have."""
    pages = {page.number: page for page in result.pages}
    codes = {code.page: code for code in licence_codes(data, _pages_to_search(result.documents, pages))}
    if not codes and not any(each.document_type == "id_document" for each in result.documents):
        return result
    documents: list[Document] = []
    for document in result.documents:
        own = [pages[number] for number in range(document.first_page, document.last_page + 1)]
        side = _as_side(document, own, next((codes[page.number] for page in own if page.number in codes), None))
        joined = _joined(documents[-1], side) if documents else None
        if joined:
            documents[-1] = joined
        else:
            documents.append(side)
    # A bar code that decodes is all that is wanted of a back, however its small print came out.
    backs = {each.bar_code.page for each in documents if each.bar_code and not _has_fields_on(each, each.bar_code.page)}
    legible: dict[str, object] = {"needs_review": False, "problem": None, "reasons": []}
    return OcrResult.of(
        documents, [page.model_copy(update=legible) if page.number in backs else page for page in result.pages]
    )


def _pages_to_search(documents: Sequence[Document], pages: dict[int, Page]) -> list[Page]:
    found = []
    for document in sorted(documents, key=lambda each: each.document_type != "id_document"):
        own = [pages[number] for number in range(document.first_page, document.last_page + 1)]
        if document.document_type == "id_document" and document.mrz_valid is None:
            found += [page for page in own if not _is_filled_by_front(page, document)]
        elif document.document_type == "other":
            found += [page for page in own if page.source != "text" and len(page.words) <= _MOST_WORDS_ON_A_BACK]
    return found[:_MOST_PAGES_SEARCHED]


def _is_filled_by_front(page: Page, document: Document) -> bool:
    """Whether the page is in the shape of a card, and the front's values leave no room for a back beside them."""
    boxes = [field.box for field in document.fields.values() if field.box and field.page == page.number]
    if not boxes or not _shows_front(document):
        return False
    _, top, _, bottom = enclosing(boxes)
    return abs(page.width / page.height - _CARD_SHAPE) < _SHAPE_TOLERANCE and bottom - top > _LEAST_HEIGHT_OF_VALUES


def _shows_front(document: Document) -> bool:
    """A back may repeat the date of birth and the number, but prints no name and no expiry date."""
    name, expiry = document.fields.get("name"), document.fields.get("expiry_date")
    has_values = bool((expiry and expiry.value) or (name and name.value and not name.needs_review))
    return document.document_type == "id_document" and has_values


def _as_side(document: Document, pages: Sequence[Page], code: BarCode | None) -> Document:
    if not code and document.document_type != "id_document":
        return document
    if _shows_front(document):
        return _confirmed(document.model_copy(update={"bar_code": code}))
    has_values = any(field.value and not field.needs_review for field in document.fields.values())
    if not code and (has_values or not any(says(page.text, "id", "back") for page in pages)):
        return document  # It may be a front that could not be read.
    fields = _as_fields(code) if code else {}
    back = {"document_type": "id_document", "is_back": True, "bar_code": code, "fields": fields}
    return document.model_copy(update=back | {"needs_review": False, "reasons": []})


def _as_fields(code: BarCode) -> dict[str, FieldValue]:
    """A bar code corrects its own errors, so what it gives is certain."""
    return {
        name: FieldValue(value=value, confidence=1, page=code.page, box=code.box, kind=_KINDS[name])
        for name, value in code.values.items()
    }


def _joined(earlier: Document, later: Document) -> Document | None:
    """One document for a front and a back that follow each other, in either order."""
    front, back = (later, earlier) if earlier.is_back else (earlier, later)
    is_lone_front = front.document_type == "id_document" and not (front.is_back or front.bar_code)
    if not back.is_back or not is_lone_front or front.mrz_valid is not None:
        return None
    names = [each.fields["name"].value for each in (front, back) if "name" in each.fields]
    if len(names) > 1 and names[0] and names[1] and not same_value("name", names[0], names[1]):
        return None  # Its own front may come elsewhere. The application pairs what is left.
    pages = {"first_page": earlier.first_page, "last_page": later.last_page}
    return _confirmed(front.model_copy(update={"bar_code": back.bar_code, **pages}))


def _confirmed(front: Document) -> Document:
    """The front, with no doubt left about a value that the bar code repeats."""
    if not front.bar_code:
        return front
    fields = dict(front.fields)
    for name, value in front.bar_code.values.items():
        field = fields.get(name)
        if field and field.needs_review and field.value and field.value.casefold() == value.casefold():
            fields[name] = field.model_copy(update={"confidence": 1.0, "needs_review": False, "reasons": []})
    return front.with_fields(fields)


def _has_fields_on(document: Document, page: int) -> bool:
    return not document.is_back and any(field.page == page for field in document.fields.values())

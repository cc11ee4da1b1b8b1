"""What a corrected field means for the words of its page.

A field is wrong in one of two ways. If its words were misread, the correction replaces them. If the wrong words were
picked, they are still what the page says, and stay.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rapidfuzz.distance import Levenshtein

from paperlane.documents.extract.amounts import find_amounts
from paperlane.documents.extract.dates import find_dates
from paperlane.documents.text import fold, key
from paperlane.documents.word_lines import by_line, text_of
from paperlane.models.pages import Box, Page, Word, enclosing
from paperlane.models.results import FieldValue, OcrResult
from paperlane.models.vocabulary import ValueKind

_PARSED_KINDS = ("money", "number", "date")
_FIGURE = re.compile(r"\d(?:.*\d)?")
_PLAIN_NUMBER = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{1,2})?(?![.,]?\d)")
_SLIPS_OF_A_MISREADING = 1
"""A value that stands elsewhere on the page was picked wrongly, unless OCR read something this close to it."""
_FOOT: Box = (0.02, 0.985, 0.98, 0.995)
"""Where a value goes that has no place on its page."""
_FOOT_LETTER_WIDTH = 0.007


@dataclass(frozen=True)
class Change:
    """One corrected field."""

    name: str
    page: int
    kind: ValueKind
    old: str | None
    new: str
    box: Box | None
    """Where the misread words stand. None if no words were misread."""


def changes_between(earlier: OcrResult, reviewed: OcrResult) -> list[Change]:
    """A change for each field that now has another value. To take a value away says nothing against its words."""
    confirmed = [field for each in reviewed.documents for field in each.fields.values() if field.status == "confirmed"]
    changes = []
    for before, after in zip(earlier.documents, reviewed.documents, strict=True):
        for name, field in after.fields.items():
            old = before.fields[name].value if name in before.fields else None
            if field.value is None or field.value == old:
                continue
            page = earlier.pages[(field.page or after.first_page) - 1]
            box = field.box if old and _was_misread(field, page, confirmed) else None
            changes.append(Change(name, page.number, field.kind, old, field.value, box))
    return changes


def _was_misread(field: FieldValue, page: Page, confirmed: Sequence[FieldValue]) -> bool:
    if not field.box or not field.value:
        return False
    if any(other.value and (other.page, other.box) == (field.page, field.box) for other in confirmed):
        return False
    words = words_at(field.box, page.words)
    if _says(words, field.value, field.kind):  # As a date does whose day and month were swapped.
        return False
    if not _says(page.words, field.value, field.kind):
        return True
    slips = Levenshtein.distance(key(text_of(words)), key(field.value))
    return slips <= _SLIPS_OF_A_MISREADING and all(word.source == "ocr" for word in words)


def words_at(box: Box, words: Sequence[Word]) -> list[Word]:
    """The words of a field's box. That may take in only the end of one, as in "Total:12.50"."""
    level = (word for word in words if not word.watermark)
    return [word for word in level if _holds_middle(box, word.box) or _is_part(box, word.box)]


def _is_part(box: Box, word: Box) -> bool:
    is_as_high = word[3] - word[1] < 2 * (box[3] - box[1])
    return is_as_high and _holds_middle(word, box)


def _holds_middle(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def with_change(words: list[Word], change: Change) -> list[Word]:
    """A page's words with the change made. Afterwards they say the new value, at the page's foot if nowhere else."""
    if change.box and change.old:
        there = words_at(change.box, words)
        rewrite = _rewritten_value if change.kind in _PARSED_KINDS else _rewritten_words
        replacements = rewrite(there, change.old, change)
        words = [new for word in words for new in replacements.get(id(word), [word])]
    if _says(words, change.new, change.kind):
        return words
    return words + _at_foot(change.new, words)


def _rewritten_value(there: list[Word], old: str, change: Change) -> dict[int, list[Word]]:
    """What takes the place of each word of an amount or a date. A currency sign or a label in those words stays."""
    text = text_of(there)
    place = next(_places(text, old, change.kind), None)
    # Extraction mends some misread values. Longer words, such as a machine-readable zone, hold more than the value.
    if place is None and not 0 < len(key(text)) <= len(old):
        return {}
    start, end = place or (0, len(text))
    keeps_sign = change.kind != "date" and old.startswith("-") == change.new.startswith("-")
    if keeps_sign and (figure := _FIGURE.search(text, start, end)):
        return _spliced(there, *figure.span(), change.new.lstrip("-"))
    return _spliced(there, start, end, change.new)


def _spliced(words: list[Word], start: int, end: int, value: str) -> dict[int, list[Word]]:
    """What takes the place of the words between two offsets of their text."""
    text = text_of(words)
    first, last = text.count(" ", 0, start), text.count(" ", 0, end - 1)
    before = text[:start].rpartition(" ")[2]
    after = text[end:].partition(" ")[0]
    return _in_place_of(words[first : last + 1], [before + value + after])


def _rewritten_words(there: list[Word], old: str, change: Change) -> dict[int, list[Word]]:
    """What takes the place of the words of a name or an address. Those that the correction repeats stay as printed."""
    # The box of a value on several lines may take in labels too.
    of_the_value = [word for word in there if old in word.text or (key(word.text) and key(word.text) in key(old))]
    typed = {_spelling(part): part for part in change.new.split()}
    printed = {_spelling(word.text) for word in there}
    gone = [word for word in of_the_value if _spelling(word.text) not in typed]
    fresh = [part for spelling, part in typed.items() if spelling not in printed]
    if not gone or not fresh:
        return {}
    if len(gone) == 1 and old in gone[0].text:
        return _in_place_of(gone, gone[0].text.replace(old, " ".join(fresh)).split())
    if len(gone) != len(fresh):
        return _in_place_of(gone, fresh)
    return {id(word): _corrected([part], word.box, word) for word, part in zip(gone, fresh, strict=True)}


def _in_place_of(gone: list[Word], texts: list[str]) -> dict[int, list[Word]]:
    """The texts take the room of the first line of the words that go."""
    box = enclosing(word.box for word in gone if word.line == gone[0].line)
    replacements: dict[int, list[Word]] = {id(word): [] for word in gone}
    replacements[id(gone[0])] = _corrected(texts, box, gone[0])
    return replacements


def _at_foot(value: str, words: list[Word]) -> list[Word]:
    """The value as a last line, after any that were put at the foot before."""
    left, top, right, bottom = _FOOT
    added = [word.box[2] + _FOOT_LETTER_WIDTH for word in words if word.source == "review" and word.box[1] == top]
    left = min(max(added, default=left), right - _FOOT_LETTER_WIDTH)
    box = left, top, min(left + _FOOT_LETTER_WIDTH * len(value), right), bottom
    line = max((word.line for word in words), default=-1) + 1
    return _corrected(value.split(), box, Word(text=value, confidence=1, box=box, line=line))


def _corrected(texts: list[str], box: Box, like: Word) -> list[Word]:
    """Words that share the width of a box, each by its length."""
    left, top, right, bottom = box
    letter = (right - left) / len(" ".join(texts))
    words = []
    for text in texts:
        own_box = round(left, 5), top, round(left + letter * len(text), 5), bottom
        words.append(Word(text=text, confidence=1, box=own_box, line=like.line, angle=like.angle, source="review"))
        left += letter * (len(text) + 1)
    return words


def _says(words: Sequence[Word], value: str, kind: ValueKind) -> bool:
    """Whether the words hold this value, in any form that reads as it."""
    if kind in _PARSED_KINDS:
        return any(any(_places(text_of(line), value, kind)) for line in by_line(words))
    return {_spelling(word.text) for word in words}.issuperset(filter(None, map(_spelling, value.split())))


def _places(text: str, value: str, kind: ValueKind) -> Iterator[tuple[int, int]]:
    """The offsets at which a line reads as this date or number."""
    if kind == "date":
        for start, end, printed in find_dates(fold(text)):
            if value in (str(printed.day_first), str(printed.month_first)):
                yield start, end
        return
    for start, end, amount in find_amounts(fold(text)):
        if amount.value == Decimal(value):
            yield start, end
    if kind == "number":  # A bare number is no sum of money, or any house number could pass for one.
        for match in _PLAIN_NUMBER.finditer(text):
            if Decimal(match[0].replace(",", ".")) == Decimal(value):
                yield match.span()


def _spelling(text: str) -> str:
    """A word without case or punctuation. Accents stay, since they are often what a reviewer corrects."""
    return "".join(filter(str.isalnum, text.casefold()))

"""What an OCR engine reads from a page."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

Box = tuple[float, float, float, float]
"""Left, top, right, bottom, as fractions of the upright page."""


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class Word(BaseModel):
    text: str
    confidence: float
    box: Box
    line: int = 0
    """Index of its line in the page's `text`. A table row is one line."""
    angle: float = 0
    """Clockwise degrees from level to its baseline. `box` encloses the word at that slant."""
    source: Literal["ocr", "text", "review"] = "ocr"
    """`text` where the PDF itself supplied the word, and `review` where a reviewer corrected it."""
    watermark: bool = Field(default=False, exclude_if=lambda is_set: not is_set)
    """Present where the word lies across the page's other text. Such words come last, on lines of their own."""
    unsupported_script: bool = Field(default=False, exclude_if=lambda is_set: not is_set)
    """Present where the print has letters that the engine cannot read, so `text` lacks or replaces them."""


class PageProblem(BaseModel):
    """Why a page could not be read, in words that can be shown to the applicant."""

    code: Literal["too_blurred", "too_dark", "too_small", "unreadable"]
    message: str


class Page(BaseModel):
    number: int
    text: str
    confidence: float
    needs_review: bool = False
    reasons: list[Literal["unsupported_script"]] = []
    """Why it needs review although the picture is good, so that a retake would not help."""
    words: list[Word]
    width: float = 612
    height: float = 792
    """The upright page's size in points."""
    rotation: int = 0
    """Clockwise degrees by which the page, as a viewer shows it, was turned to stand upright."""
    source: Literal["ocr", "text", "mixed"] = "ocr"
    hidden_text: bool = False
    """The PDF held text that is hidden here, or shows as something else. It is in neither `words` nor our PDFs."""
    problem: PageProblem | None = None

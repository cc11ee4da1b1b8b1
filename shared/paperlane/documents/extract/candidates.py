"""Possible values of a field."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from paperlane.documents.extract.layout import Span
from paperlane.documents.text import key, tokens
from paperlane.models.vocabulary import ValueKind

Clues = dict[str, float]
"""Named facts about a candidate, for a ranker to weigh. One that is left out is zero."""

FIGURES = ("date", "money", "number")
"""The kinds whose values have one spelling."""

_PLUS_FOUR = re.compile(r"(?<=\d{5})-\d{4}$")


@dataclass(eq=False)
class Candidate:
    """A value, and the print that it was read from."""

    value: str
    spans: Sequence[Span]
    clues: Clues = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    """Reasons to flag it at any threshold."""
    companions: Sequence[Span] = ()
    """Print that goes with it: the other end of a range of dates, or the lines that head an address."""

    @property
    def reading(self) -> float:
        """How sure OCR is of all its words."""
        return math.prod(word.confidence for span in self.spans for word in span.words)


def comparable(value: str, kind: ValueKind) -> str:
    """A form that is equal for two values that a person would call the same."""
    if kind in FIGURES:
        return value
    if kind == "name":
        return "".join(sorted(tokens(value)))
    return key(_PLUS_FOUR.sub("", value) if kind == "address" else value)

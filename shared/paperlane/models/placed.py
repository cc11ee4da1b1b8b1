"""Fields that a template's settings or a packet's source put on a page, by a box or by printed words."""

from operator import not_
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from paperlane.models.base import Request
from paperlane.models.date_patterns import checked_pattern
from paperlane.models.pages import Box

MAX_PLACED_FIELDS = 5_000
MAX_CELLS = 200
MAX_WORDS_LENGTH = 500
MAX_OPTIONS = 1_000

OMIT_EMPTY = Field(exclude_if=not_)
"""Leaves an unused member out of the JSON, so that adding the member changes no digest that was taken before."""

PlacedType = Literal["text", "checkbox", "signature", "initials", "date", "image", "choice"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_WORDS_LENGTH)]
DateFormat = Annotated[str, StringConstraints(max_length=40), AfterValidator(checked_pattern)]
"""Such as `MM/DD/YYYY` or `D MMMM YYYY`, in either case."""

TYPES_OF_MEMBER = {
    "multiline": ("text",),
    "cells": ("text", "date"),
    "options": ("choice",),
    "date_format": ("date",),
    "group": ("checkbox",),
}


class PlacedField(Request):
    """A field that the file does not have by itself. It has either a `box` or an `anchor`."""

    model_config = ConfigDict(frozen=True)

    name: Words
    type: PlacedType = "text"
    label: Annotated[Words | None, OMIT_EMPTY] = None
    page: Annotated[int | None, OMIT_EMPTY, Field(ge=1)] = None
    """Without it, a box is on page 1 and an anchor is sought on every page."""
    box: Annotated[Box | None, OMIT_EMPTY] = None
    """Left, top, right and bottom, as fractions of the page that a viewer shows."""
    anchor: Annotated[Words | None, OMIT_EMPTY] = None
    """Printed words. The field takes the blank that they label."""
    occurrence: Annotated[int | None, OMIT_EMPTY, Field(ge=1)] = None
    """Which of several places with the anchor's words is meant, counted from the top."""
    required: Annotated[bool, OMIT_EMPTY] = False
    multiline: Annotated[bool, OMIT_EMPTY] = False
    cells: Annotated[int | None, OMIT_EMPTY, Field(ge=1, le=MAX_CELLS)] = None
    """Makes it a comb: the box has this many equal cells, and each takes one character."""
    options: Annotated[list[Words], OMIT_EMPTY, Field(max_length=MAX_OPTIONS)] = []
    date_format: Annotated[DateFormat | None, OMIT_EMPTY] = None
    group: Annotated[Words | None, OMIT_EMPTY] = None
    """Of the check boxes with the same group, only one can be ticked."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.box is None) == (self.anchor is None):
            raise ValueError("Give the field either a `box` or an `anchor`.")
        if self.box:
            left, top, right, bottom = self.box
            if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
                raise ValueError("A `box` is left, top, right and bottom, as fractions of the page from 0 to 1.")
            if self.occurrence:
                raise ValueError("`occurrence` goes with an `anchor`.")
        return self

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        for member, types in TYPES_OF_MEMBER.items():
            if getattr(self, member) and self.type not in types:
                raise ValueError(f"`{member}` is for a field of type {' or '.join(types)}.")
        if self.type == "choice" and not self.options:
            raise ValueError("A choice needs `options`.")
        if self.multiline and self.cells:
            raise ValueError("A field with `cells` has one line, so it cannot be `multiline`.")
        return self


PlacedFields = Annotated[list[PlacedField], OMIT_EMPTY, Field(max_length=MAX_PLACED_FIELDS)]

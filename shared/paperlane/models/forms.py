"""The fields of a form template, and what filling a row leaves behind."""

import csv
import io
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from paperlane.models.labels import short_label
from paperlane.models.pages import Box
from paperlane.models.placed import OMIT_EMPTY, DateFormat, PlacedFields
from paperlane.models.sheets import Columns

FieldType = Literal["text", "checkbox", "radio", "choice", "signature", "initials", "date", "image"]
PICTURE_TYPES = ("signature", "initials", "image")
"""The types of field whose value is a picture."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first."""


class FieldOption(BaseModel):
    """One option of a radio group or a choice."""

    value: str
    """What a row gives to choose it: the export value, unless that could also mean another option."""
    label: str


class FieldBox(BaseModel):
    """One place where a field is shown."""

    page: int
    box: Box


class FormField(BaseModel):
    """A field that a row can set."""

    name: str
    """Fully qualified, as in `topmostSubform[0].Page1[0].f1_07[0]`."""
    label: str | None = None
    """The tooltip or, without one, the words printed next to the field."""
    short_label: str | None = None
    """The part of the label that tells the field from the others."""
    type: FieldType
    options: list[FieldOption] = []
    excludes: list[str] = []
    """The names of the check boxes that cannot be ticked together with this one."""
    max_length: int | None = None
    multiline: bool = False
    comb: bool = False
    """One character goes into each printed cell."""
    date_format: str | None = None
    """How a date is written in it, where the box is known to be for one."""
    placed: bool = False
    """The template's settings put it on the page."""
    multiple: bool = False
    """A choice that takes a list of its options."""
    editable: bool = False
    """A choice that also takes free text."""
    read_only: bool = False
    """A person cannot type into it, usually because a script works it out. A row may set it."""
    page: int
    box: Box
    boxes: list[FieldBox] = []
    """Every place where the field is shown. `page` and `box` repeat the first."""
    required: bool = False
    alias: str | None = None
    value: str | bool | list[str] | None = None
    """What the form already holds. It stays unless a row replaces it."""

    @model_validator(mode="after")
    def _shorten_label(self) -> Self:
        if self.label and not self.short_label:
            self.short_label = short_label(self.label)
        return self

    @property
    def key(self) -> str:
        """The friendliest name that a row may use."""
        return self.alias or self.name


class TemplateSettings(BaseModel):
    """What a template adds to its form."""

    model_config = ConfigDict(extra="forbid")

    aliases: dict[str, str] = {}
    """Alias to field name."""
    required: list[str] = []
    """Field names or aliases."""
    columns: Annotated[Columns, OMIT_EMPTY] = {}
    """The match of a spreadsheet's headings, remembered for every job."""
    fields: PlacedFields = []
    date_format: Annotated[DateFormat | None, OMIT_EMPTY] = None
    """How dates are written in boxes that do not say so themselves."""


class RowError(BaseModel):
    """One fault of one row. `field` may be a column's name as the caller typed it; `message` quotes nothing."""

    row: int
    field: str | None = None
    code: str
    message: str
    line: Annotated[int | None, OMIT_EMPTY] = None
    """In the spreadsheet, with its titles and empty lines."""
    heading: Annotated[str | None, OMIT_EMPTY] = None
    """Of the field's column in the spreadsheet."""


class OutputRecord(BaseModel):
    """The manifest's entry for one filled form."""

    row: int
    name: str
    sha256: str
    bytes: int
    duration_ms: float
    verdict: Literal["passed", "quarantined"]
    rendered: bool = False
    """Whether its pages were also rendered and compared with the blank form's."""


def json_schema(fields: Sequence[FormField]) -> dict[str, Any]:
    """The JSON Schema of one row, in the plain spelling of each value."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {field.key: _value_schema(field) for field in fields},
        "required": [field.key for field in fields if field.required and not field.value],
        "additionalProperties": False,
    }


def csv_header(fields: Sequence[FormField]) -> str:
    """One CSV line that names every field. The row reader takes the guarding apostrophes off again."""
    out = io.StringIO()
    keys = (field.key for field in fields)
    csv.writer(out).writerow(f"'{key}" if key.startswith(FORMULA_STARTS) else key for key in keys)
    return out.getvalue()


def _value_schema(field: FormField) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "boolean" if field.type == "checkbox" else "string"}
    if field.type in PICTURE_TYPES:
        schema["pattern"] = "^data:image/"
    elif field.options:
        schema["examples" if field.editable else "enum"] = [option.value for option in field.options]
    if field.multiple:
        schema = {"type": "array", "items": schema}
    notes = {"title": field.label, "maxLength": field.max_length, "default": field.value, "x-page": field.page}
    return schema | {key: note for key, note in notes.items() if note}

"""How the columns of a spreadsheet are matched with a form's fields."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue, StringConstraints

from paperlane.models.base import Answer

BAD_ROWS = "bad-rows.xlsx"
"""Among a `fill` job's sources: the refused rows of a table, to mend and send again."""
MAX_COLUMNS = 5_000
Heading = Annotated[str, StringConstraints(min_length=1, max_length=1_000)]
Columns = Annotated[dict[Heading, str | None], Field(max_length=MAX_COLUMNS)]
"""From a heading to a field's name or alias, or to null for a column that is left out."""
MatchedBy = Literal["given", "remembered", "name", "label"]


class ColumnMatch(Answer):
    heading: str
    field: str | None = None
    """Its full name. A column with none is left out."""
    matched_by: MatchedBy | None = None
    suggestions: list[str] = []
    """The unset fields that it may be meant for, likeliest first."""
    blocks: bool = False
    """A job is refused until `columns` gives this heading a field, or null."""
    example: str | None = None


class SampleRow(Answer):
    row: int
    line: int | None = None
    values: dict[str, JsonValue]
    """By field, as a form's preview takes them."""
    file_name: str


class SheetPreview(Answer):
    rows: int
    columns: list[ColumnMatch]
    """Empty for JSON."""
    row: SampleRow | None = None

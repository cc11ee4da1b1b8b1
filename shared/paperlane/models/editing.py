"""What a PDF's own structure shows of changes made to it after it was issued."""

from typing import Literal

from pydantic import BaseModel

from paperlane.models.pages import Box

SignKind = Literal["covered", "struck_out", "annotation", "revision", "font", "baseline", "added"]


class SignOfEditing(BaseModel):
    """One value that looks changed. It quotes the value, so it is document content."""

    kind: SignKind
    """The strongest sign that the value shows."""
    page: int
    box: Box
    value: str | None = None
    """What the page shows there now."""
    previous_value: str | None = None
    """What stood there before, where the file still holds it."""
    message: str
    """What was seen and what might innocently explain it. It quotes no value."""


class EditingEvidence(BaseModel):
    """The outcome of examining a document's pages."""

    checked: bool = False
    """False for a picture or a scan with nothing laid over it: changed pixels leave no sign that is looked for."""
    signs: list[SignOfEditing] = []
    editor: str | None = None
    """An editing program that the file's metadata names. It only supports `signs`, and is no sign by itself."""

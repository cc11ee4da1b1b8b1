"""A tenant's fonts, as the API takes and shows them."""

from datetime import datetime
from typing import Literal

from paperlane.models.base import Answer, Failure, Id, Request, Upload
from paperlane.models.templates import TemplateFile


class FontRequest(Request):
    """Adds a `.ttf` or `.otf` font. One with the same id is replaced once this has passed its check."""

    id: Id
    file: TemplateFile


class TenantFont(Answer):
    id: str
    state: Literal["awaiting_upload", "ready", "failed"]
    sha256: str
    bytes: int
    created_at: datetime
    scripts: list[str] = []
    """Those that it has the letters of, such as `Thai`."""
    error: Failure | None = None


class AcceptedFont(TenantFont):
    uploads: list[Upload] = []
    """The one input is named `font`."""


class FontList(Answer):
    fonts: list[TenantFont] = []
    """In the order in which they are tried."""

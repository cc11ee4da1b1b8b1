"""Form templates and previews, as the API takes and shows them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from paperlane.limits import MAX_FILE_BYTES, MAX_JOB_INPUTS
from paperlane.models.base import Answer, Failure, Id, Listing, ProblemItem, Request, Sha256, Upload
from paperlane.models.forms import FormField, RowError, TemplateSettings
from paperlane.models.jobs import TemplateRef
from paperlane.models.packets import Manifest
from paperlane.models.placed import OMIT_EMPTY
from paperlane.models.sheets import Columns

MAX_SHEET_PREVIEW_BYTES = 4_000_000
"""In base64 this stays within what Lambda takes as a request."""


class TemplateFile(Request):
    bytes: int = Field(ge=1, le=MAX_FILE_BYTES)
    sha256: Sha256


class TemplateRequest(Request):
    """Adds a revision, unless the latest one already has these files and settings."""

    id: Id
    form: TemplateFile
    fonts: list[TemplateFile] = Field([], max_length=8)
    settings: TemplateSettings = Field(default_factory=TemplateSettings)
    temporary: bool = Field(False, description="Deletes the revision after a day. Jobs keep their own copy.")
    keep_seconds: Annotated[int | None, OMIT_EMPTY, Field(ge=60, le=86_400)] = None
    """With `temporary`, deletes the revision after this long instead."""
    for_packets: Annotated[bool, OMIT_EMPTY] = False
    """Makes it a stored packet's document, which needs no fields."""


class TemplateRevision(Answer):
    id: str
    revision: int
    state: Literal["awaiting_upload", "ready", "failed"]
    sha256: str
    """Of the form, its fonts and its settings together."""
    created_at: datetime
    temporary: bool = False
    for_packets: bool = False
    pages: int | None = None
    field_count: int | None = None
    error: Failure | None = None


class AcceptedTemplate(TemplateRevision):
    uploads: list[Upload] = []
    """The inputs are named `form`, `font-1`, `font-2` and so on."""


class TemplateDetail(TemplateRevision):
    form_url: str | None = None
    font_urls: list[str] = []
    settings: TemplateSettings | None = None


class TemplateList(Listing):
    templates: list[TemplateRevision]


class FieldList(Listing):
    fields: list[FormField]


class FormPreviewRequest(Request):
    template: TemplateRef
    values: dict[str, JsonValue] = {}
    page: int = Field(1, ge=1)


class FormPreview(Answer):
    image_jpeg: str
    """In base64. With errors, it shows the values that were accepted."""
    errors: list[RowError] = []


class SheetPreviewRequest(Request):
    template: TemplateRef
    file: str = Field(max_length=MAX_SHEET_PREVIEW_BYTES * 4 // 3 + 4, description="The rows' file, in base64.")
    columns: Columns = {}
    name_pattern: str | None = Field(None, max_length=200)
    row: int = Field(1, ge=1, description="The number of the row to show.")


class PacketPreviewRequest(Request):
    manifest: Manifest
    files: dict[Id, str] = {}
    """Each source's bytes in base64, by its id."""
    documents: Annotated[dict[Id, TemplateRef], OMIT_EMPTY, Field(max_length=MAX_JOB_INPUTS)] = {}
    """Stored templates in place of `files`, as for a stored packet. They may be larger."""
    values: Annotated[dict[str, str] | None, OMIT_EMPTY] = None
    """One row's text by column, for a manifest whose strings hold `{Column}`."""


class PacketPreview(Answer):
    pdf: str
    """In base64."""
    warnings: list[ProblemItem] = []


class FillReport(Answer):
    """A `fill` job's artifact `report.json`."""

    schema_version: Literal[1] = 1
    rows: int
    filled: int
    errors: list[RowError]
    spare_columns: Annotated[list[str], OMIT_EMPTY] = []
    """The headings of the columns that matched no field, and were left out."""
    erased_rows: Annotated[list[int], OMIT_EMPTY] = []
    """Rows that have been erased since, or have expired. They count in `rows` alone."""

"""Packets that are set up once and sent to many, as the API takes and shows them."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from paperlane.models.base import Answer, Id, Listing, ProblemItem, Reference, Request
from paperlane.models.forms import RowError
from paperlane.models.jobs import JobStatus, TemplateRef
from paperlane.models.packets import Manifest
from paperlane.models.sheets import MAX_COLUMNS, Heading
from paperlane.models.templates import MAX_SHEET_PREVIEW_BYTES

MAX_PACKET_ROWS = 1_000
"""Of one file. All its rows are checked within one request."""

RowValues = Annotated[dict[Heading, str], Field(max_length=MAX_COLUMNS)]
"""Text by column. Case and spacing in a column's name do not count."""


class PacketSetup(Request):
    """`{Column}` in the manifest's strings stands for a value that is given when the packet is sent."""

    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50)] | None = None
    """What people call it. Each job's title is its first signer's name and this."""
    manifest: Manifest
    documents: dict[Id, TemplateRef]
    """The stored template that is each source's file, by the source's id."""


class PacketSummary(Answer):
    id: str
    title: str | None = None
    columns: list[str]
    """The values that sending it takes."""
    updated_at: datetime


class StoredPacket(PacketSummary):
    manifest: Manifest
    documents: dict[str, TemplateRef]
    warnings: list[ProblemItem] = []


class PacketList(Listing):
    packets: list[PacketSummary]


class SendRequest(Request):
    values: RowValues = {}
    reference: Reference | None = None
    again: Id | None = Field(None, description="Any new word asks again those who have been sent these values.")


class SentPacket(Answer):
    job: JobStatus
    is_new: bool
    """False if these values had been sent before. `job` is then the earlier one."""


class RowsPreviewRequest(Request):
    """With neither `file` nor `values`, only the packet itself is checked."""

    packet: Id | PacketSetup
    file: str | None = Field(
        None, max_length=MAX_SHEET_PREVIEW_BYTES * 4 // 3 + 4, description="A CSV, XLSX or JSON file, in base64."
    )
    values: RowValues | None = Field(None, description="One row, in place of a file.")


class PacketRow(Answer):
    row: int
    line: int | None = None
    values: dict[str, str]
    """By the packet's columns, as sending takes them."""
    errors: list[RowError] = []


class PacketRows(Answer):
    rows: list[PacketRow] = []
    missing_columns: list[str] = []
    """Those that the packet takes and the file lacks. No row is read while there are any."""
    spare_columns: list[str] = []


class RoleList(Answer):
    roles: list[str]

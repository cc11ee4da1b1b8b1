"""A packet's manifest, and the record of its assembly."""

import hashlib
import json
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, JsonValue, StringConstraints

from paperlane.limits import MAX_JOB_INPUTS
from paperlane.models.base import FrozenRequest, Id, Sha256
from paperlane.models.languages import Language
from paperlane.models.pages import Box
from paperlane.models.placed import OMIT_EMPTY, DateFormat, PlacedFields

ROLES = ("offer", "policy", "tax", "consent", "identity", "other")
"""Those of a tenant whose policy lists none."""
MAX_SIGNERS = 20
MAX_PARTS = 99
MAX_INPUT_FIELDS = 500
MAX_INPUT_PAGES = 100
"""Pages of a packet with input fields. The next signer's pictures of them are drawn within one request."""
MAX_DRAWING_BYTES = 512 * 1024

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
MarkKind = Literal["signature", "initials", "date"]


class Source(FrozenRequest):
    """A PDF, an image, or a form to fill with `values`."""

    id: Id
    role: str = Field("", description="One of the policy's. By default: " + ", ".join(ROLES))
    """Checked by `manifest_problems`, so that a wrong role is listed with every other fault."""
    title: Annotated[Name | None, OMIT_EMPTY] = None
    """What its bookmark and the signing page call it. The bookmark's default is the id."""
    path: str | None = None
    """Where the client finds the file, relative to the manifest."""
    sha256: Sha256 | None = None
    values: dict[str, JsonValue] | None = None
    fields: PlacedFields = []
    date_format: Annotated[DateFormat | None, OMIT_EMPTY] = None
    visible_to: list[Id] | None = Field(None, max_length=MAX_SIGNERS, exclude_if=lambda ids: ids is None)
    """The signers who are shown it. Without this member, all are."""

    def is_visible_to(self, signer_id: str) -> bool:
        return self.visible_to is None or signer_id in self.visible_to


class FieldRef(FrozenRequest):
    """A form field, by its source's id and its fully qualified name."""

    source: Id
    field: str = Field(min_length=1)


class InputFieldRef(FieldRef):
    """A field that a signer fills in."""

    required: bool = False
    """For check boxes that exclude each other, a tick in any of them will do."""
    label: Name | None = None
    """What the signing page calls it, in place of the form's own words."""


class Signer(FrozenRequest):
    """A person who is asked to sign, the fields that take their marks, and those that they fill in."""

    id: Id
    name: Name
    email: str | None = Field(None, max_length=254)
    language: Annotated[Language | None, OMIT_EMPTY] = None
    """In place of the manifest's."""
    signature_fields: list[FieldRef] = []
    initials_fields: Annotated[list[FieldRef], OMIT_EMPTY] = []
    date_fields: list[FieldRef] = []
    input_fields: Annotated[list[InputFieldRef], OMIT_EMPTY, Field(max_length=MAX_INPUT_FIELDS)] = []

    def fields(self) -> Iterator[tuple[MarkKind | Literal["input"], int, FieldRef]]:
        """Each field with its kind and its index in that kind's list."""
        yield from (("signature", index, ref) for index, ref in enumerate(self.signature_fields))
        yield from (("initials", index, ref) for index, ref in enumerate(self.initials_fields))
        yield from (("date", index, ref) for index, ref in enumerate(self.date_fields))
        yield from (("input", index, ref) for index, ref in enumerate(self.input_fields))


class Manifest(FrozenRequest):
    """What a packet is made of, where it is split, and who signs it."""

    subject: str | None = Field(None, min_length=1, max_length=200)
    required_roles: list[str] = []
    archive_split_after_pages: list[int] = []
    sources: list[Source] = Field(min_length=1, max_length=MAX_JOB_INPUTS)
    signers: list[Signer] = Field([], max_length=MAX_SIGNERS)
    signing_order: Literal["sequential", "parallel"] = "sequential"
    sign_within_days: int = Field(14, ge=1, le=365)
    notify: Annotated[bool, OMIT_EMPTY] = False
    """Whether Paperlane mails the signers."""
    require_code: Annotated[bool, OMIT_EMPTY] = False
    """Whether each signer must enter a one-time code, mailed to their address, before the pages open."""
    language: Annotated[Language | None, OMIT_EMPTY] = None
    """Of the signing page and the mail. Without one, the page follows the signer's browser."""

    @property
    def sends_mail(self) -> bool:
        return self.notify or self.require_code

    def signer(self, signer_id: str) -> Signer:
        return next(each for each in self.signers if each.id == signer_id)

    def language_of(self, signer_id: str) -> Language | None:
        return self.signer(signer_id).language or self.language

    def digest(self) -> str:
        """SHA-256 of the canonical JSON. Paths are left out: moving a file does not change the packet."""
        members = self.model_dump(mode="json", exclude={"sources": {"__all__": {"path"}}})
        return hashlib.sha256(json.dumps(members, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


class PageRange(FrozenRequest):
    """Pages of the packet, counted from 1, both ends included."""

    first_page: int
    last_page: int

    @property
    def indexes(self) -> range:
        return range(self.first_page - 1, self.last_page)

    @property
    def numbers(self) -> range:
        return range(self.first_page, self.last_page + 1)


class SourceRecord(PageRange):
    """Where one source lies in the packet."""

    id: str
    role: str
    sha256: str
    """Of the file as it was given."""
    filled: bool = False
    original_embedded: bool = False
    """The source had a digital signature, which merging breaks, so the untouched file is attached."""


class PartRecord(PageRange):
    """The pages of one archive part."""

    sha256: str
    """Of the part as it was cut: a prefix of the sealed part."""


class ViewRecord(FrozenRequest):
    """The file that some signers are shown in place of the packet, because they may see only these sources."""

    signer_ids: list[str]
    source_ids: list[str]
    sha256: str
    """Of the view as it was assembled: a prefix of their sealed copy."""
    bytes: int


class Placement(FrozenRequest):
    """Where a signer's signature, initials or date is drawn."""

    signer_id: str
    kind: MarkKind
    page: int
    box: Box


class AssemblyRecord(FrozenRequest):
    """Ties a packet to its inputs. It holds ids, digests, counts and geometry, never content."""

    schema_version: Literal[1] = 1
    manifest_sha256: str
    packet_sha256: str
    """Of the assembled packet: what signers are shown, and a prefix of the sealed file."""
    packet_bytes: int
    pages: int
    sources: list[SourceRecord]
    parts: list[PartRecord]
    signer_ids: list[str] = []
    placements: list[Placement] = []
    views: Annotated[list[ViewRecord], OMIT_EMPTY] = []

    def placements_of(self, signer_id: str) -> list[Placement]:
        return [place for place in self.placements if place.signer_id == signer_id]

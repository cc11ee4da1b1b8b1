"""What is stored of a signature request: what each signer is asked for, what they were shown, and their signature.

All of it is content, so it is in the bucket alone.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, JsonValue

from paperlane.models.amendments import Replacement
from paperlane.models.base import Id, Sha256
from paperlane.models.consent import CONSENT_TEXT, ConsentText
from paperlane.models.evidence import StoredArtifact, canonical, sha256_hex
from paperlane.models.languages import DEFAULT_LANGUAGE, Language
from paperlane.models.mail import Confirmation
from paperlane.models.packets import Name
from paperlane.models.placed import PlacedField
from paperlane.models.signing import Drawing, EnteredValue, InputField

BRIEFS = "briefs"
"""The name of the file that holds `Briefs`, among the sources of a packet's first revision."""


class _Model(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)


class DateStyle(_Model):
    """How one box wants its date."""

    pattern: str
    cells: int = 0
    """Of a comb."""


class Brief(_Model):
    """What one signer is asked for."""

    inputs: list[InputField] = []
    """On the packet's pages."""
    dates: list[DateStyle] = []
    """One for each of their date placements, in order."""
    placed: dict[str, list[PlacedField]] = {}
    """For each source that they fill in, its placed fields with anchors turned into boxes, which can take OCR."""


class Briefs(_Model):
    """What the signers are asked for, fixed when the packet became ready to sign. Version 0.2 stored none."""

    schema_version: Literal[1] = 1
    signers: dict[str, Brief] = {}
    consent_text: dict[Language, str] = {}
    """The tenant's own."""

    def of(self, signer_id: str) -> Brief:
        return self.signers.get(signer_id) or Brief()


class Shown(_Model):
    """The document that one signer is shown: an assembled file, with what the signers before them have added."""

    schema_version: Literal[1] = 1
    document: StoredArtifact
    """It has the name of the assembled file."""
    after: list[str] = []
    """The ids of those signers."""
    has_values: bool = False
    """Whether they added more than their marks."""
    redrawn: list[StoredArtifact] = []
    """Pictures of the pages that they changed, by the packet's page numbers."""


class WrittenDate(_Model):
    text: str
    cells: int = 0


class Layer(_Model):
    """A signer's values for one source, as they are drawn."""

    pdf: str
    """In base64. Each page holds the values alone, to be laid over a page of the packet."""
    pages: list[int]
    """The numbers of those pages."""


class Signature(_Model):
    """One signer's act of signing the document whose digest is `document_sha256`."""

    signer_id: Id
    name: Name
    signed_at: AwareDatetime
    document_sha256: Sha256
    shown: Shown | None = None
    """None if that is the packet, or their view, as it was assembled."""
    consent_text: ConsentText = CONSENT_TEXT[DEFAULT_LANGUAGE]
    method: Literal["typed", "drawn", "provider"]
    typed_name: Name | None = None
    image_png: Drawing | None = None
    provider: Name | None = None
    provider_reference: Name | None = None
    email: str | None = None
    """Where the manifest asks for mail."""
    confirmed_by: Confirmation | None = None
    replacements: list[Replacement] = []
    """How the place came to them, if the manifest names someone else."""
    time_zone: str | None = None
    dates: list[WrittenDate] = []
    """One for each of their date placements. Where version 0.2 left none, the day in UTC is written."""
    values: list[EnteredValue] = []
    salt: str = ""
    """Random. Digests outlive an erasure, and without this a number such as an SSN could be guessed from them."""
    layers: list[Layer] = []

    @property
    def entries(self) -> dict[str, JsonValue]:
        """Their values, as `values.json` lists them."""
        return self.model_dump(mode="json", include={"salt", "values"})

    @property
    def values_sha256(self) -> str | None:
        return entries_sha256(self.entries) if self.values else None

    @property
    def entered_pages(self) -> set[int]:
        return {page for layer in self.layers for page in layer.pages}


def entries_sha256(entries: Mapping[str, Any]) -> str:
    """The digest by which a signature binds its signer's values."""
    return sha256_hex(canonical(entries))


def last_shown(name: str, signatures: Sequence[Signature]) -> Shown | None:
    """The longest form of an assembled file that has been signed. Going on from it keeps all signed bytes a prefix."""
    forms = [each.shown for each in signatures if each.shown and each.shown.document.name == name]
    return max(forms, key=lambda shown: shown.document.bytes, default=None)

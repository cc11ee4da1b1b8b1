"""What the signing routes take and give."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue

from paperlane.models.base import Answer, Id, Link, Listing, Reason, Request, Sha256
from paperlane.models.consent import ConsentText
from paperlane.models.forms import FormField
from paperlane.models.jobs import Artifact, SignerStatus
from paperlane.models.languages import DEFAULT_LANGUAGE, Language
from paperlane.models.mail import MailStatus
from paperlane.models.packets import MAX_DRAWING_BYTES, MAX_INPUT_FIELDS, MarkKind, Name
from paperlane.models.pages import Box
from paperlane.models.placed import OMIT_EMPTY

VALUES = "values.json"
"""The output that lists what the signers entered."""
CODE_DIGITS = 6
MAX_PREVIEW_PAGES = 4
"""A page's picture may have 1 MB, base64 adds a third, and Lambda answers with at most 6 MB."""

Drawing = Annotated[str, Field(max_length=MAX_DRAWING_BYTES * 4 // 3 + 4, description="A PNG in base64.")]


class SignerLink(SignerStatus):
    name: str
    email: str | None = None
    language: Language | None = None
    link: Link | None = None
    """None once it has been revoked."""
    reason: str | None = None
    """Why the signer declined."""
    document_sha256: str | None = None
    """What this signer signs, or signed. None until their turn comes."""


class SignerList(Answer):
    document_sha256: str
    """Of the packet as it was assembled."""
    notify: bool = False
    signers: list[SignerLink]


class InputField(FormField):
    """A field that a signer fills in. Its pages are those of the signer's own view."""

    source: str
    field: str
    """Its name as the manifest spells it."""

    def renumbered(self, new_number: Callable[[int], int]) -> Self:
        """The same field, in a file where its pages have other numbers."""
        boxes = [each.model_copy(update={"page": new_number(each.page)}) for each in self.boxes]
        return self.model_copy(update={"page": new_number(self.page), "boxes": boxes})


class MarkPlace(Answer):
    """Where a signer's signature, initials or date will be drawn."""

    kind: MarkKind
    page: int
    box: Box


class ShownSource(Answer):
    """One document of a signer's view."""

    id: str
    title: str | None = None
    first_page: int
    last_page: int


class SigningView(Listing):
    """What one signer sees."""

    state: Literal["waiting", "ready", "signed", "sealed", "declined", "expired", "void"]
    """`waiting`: an earlier signer must sign first. `signed`: others, or the seal, are still to come."""
    signer_name: str
    language: Language = DEFAULT_LANGUAGE
    document_sha256: str
    """Of the sources that they may see, with what earlier signers have added."""
    consent_text: str
    deadline: datetime
    page_count: int
    sources: list[ShownSource] = []
    marks: list[MarkPlace] = []
    input_fields: list[InputField] = []
    pages: list[Artifact] = []
    packet: Artifact | None = None


class CodePrompt(Answer):
    """All that a link shows until its one-time code is confirmed."""

    address: str
    """Its first letter and its domain."""
    language: Language = DEFAULT_LANGUAGE
    expires_at: datetime | None = None
    """Of the last code, while that can still be entered."""
    mail: MailStatus | None = None


class CodeRequest(Request):
    code: str = Field(pattern=rf"^[0-9]{{{CODE_DIGITS}}}$")


class EnteredValue(Request):
    """What a signer puts into one of their `input_fields`, spelled as in a fill job."""

    source: Id
    field: str = Field(min_length=1)
    value: JsonValue


class Entries(Request):
    """What a signer adds besides their signature."""

    values: Annotated[list[EnteredValue], OMIT_EMPTY, Field(max_length=MAX_INPUT_FIELDS)] = []
    time_zone: Annotated[str | None, OMIT_EMPTY, Field(max_length=64)] = None
    """An IANA name such as `America/Los_Angeles`, which decides the day that is printed. The default is UTC."""


class _OwnMark(Entries):
    typed_name: Name | None = None
    image_png: Drawing | None = None

    @property
    def manner(self) -> dict[str, str | None]:
        """The members of a signature that say how it was made."""
        method = "drawn" if self.image_png is not None else "typed"
        return {"method": method, "typed_name": self.typed_name, "image_png": self.image_png}


class SignRequest(_OwnMark):
    """Give a typed name or a drawing."""

    document_sha256: Sha256
    consent: Literal[True]
    language: Annotated[Language | None, OMIT_EMPTY] = None
    """The view's, so that the consent text which is recorded is the one that was read."""


class SigningPreviewRequest(_OwnMark):
    """A draft of a signature. Without a typed name or a drawing, no mark is drawn."""

    pages: list[Annotated[int, Field(ge=1)]] = Field([], max_length=MAX_PREVIEW_PAGES)
    """The pages to draw. With none, the values are only checked."""


class EntryError(Answer):
    """Why a value would be refused. `message` quotes nothing."""

    source: str
    field: str
    code: str
    message: str


class PagePreview(Answer):
    page: int
    image_jpeg: str
    """In base64."""


class SigningPreview(Answer):
    errors: list[EntryError] = []
    pages: list[PagePreview] = []
    """As they would look once signed, without the values at fault."""


class DeclineRequest(Request):
    document_sha256: Sha256
    reason: Reason | None = None


class ProviderReport(Entries):
    """An outside e-signature provider's word that a signer has signed or declined."""

    document_sha256: Sha256
    outcome: Literal["signed", "declined"] = "signed"
    provider: Name
    provider_reference: Name
    consent_text: ConsentText | None = None

    @property
    def manner(self) -> dict[str, str | None]:
        """The members of a signature that say how it was made."""
        told = self.model_dump(include={"provider", "provider_reference", "consent_text"}, exclude_none=True)
        return {"method": "provider", **told}

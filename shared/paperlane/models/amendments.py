"""Changes to a signature request, which stand beside its unchanged manifest."""

from typing import Literal

from pydantic import AwareDatetime, Field

from paperlane.models.base import Answer, Id, Request
from paperlane.models.evidence import canonical, sha256_hex
from paperlane.models.languages import Language
from paperlane.models.packets import Name

AMENDMENTS = "amendments.json"
"""The output that lists who took a signer's place."""


class DeadlineRequest(Request):
    deadline: AwareDatetime
    """Later than the present one, and at most 365 days from now."""


class ReplacementRequest(Request):
    """Who signs in a signer's place, with the same fields and the same sight of the sources."""

    name: Name
    email: str | None = Field(None, max_length=254)
    language: Language | None = None


class Replacement(Answer):
    """A signer's replacement as it is stored. It is content, so events hold its digest alone."""

    schema_version: Literal[1] = 1
    signer_id: Id
    name: Name
    email: str | None = None
    language: Language | None = None
    replaced_at: AwareDatetime
    salt: str
    """Random, so that the person cannot be guessed from a digest that outlives an erasure."""

    @property
    def sha256(self) -> str:
        return sha256_hex(canonical(self.model_dump(mode="json")))

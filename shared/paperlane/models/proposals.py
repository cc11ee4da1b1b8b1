"""Fields that are proposed for a form's blanks, as the API takes and shows them."""

from pydantic import Field

from paperlane.models.base import Answer, Request
from paperlane.models.jobs import TemplateRef
from paperlane.models.placed import MAX_PLACED_FIELDS, PlacedField, Words


class ProposalRequest(Request):
    """One page of a stored form, which need not have any fields yet."""

    template: TemplateRef
    page: int = Field(1, ge=1)
    taken: list[Words] = Field([], max_length=MAX_PLACED_FIELDS)
    """Names that no proposal may have, such as those of earlier pages. The template's own are always avoided."""


class Proposals(Answer):
    """As it stands, this is a template's settings."""

    fields: list[PlacedField]

"""A tenant's own types and fields, and the thresholds that send a value to review."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from paperlane.models.base import FrozenRequest, is_unset
from paperlane.models.vocabulary import FindingCode, Slug, ValueKind

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=2, max_length=80, pattern=r"[^\W_]")]
BoxCode = Annotated[str, StringConstraints(pattern=r"^[0-9][a-d]?$")]
Formula = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,40} = [a-z0-9_]{1,40}( [+-] [a-z0-9_]{1,40}){1,5}$")]
Probability = Annotated[float, Field(ge=0, le=1)]


class FieldDefinition(FrozenRequest):
    """A tenant's own field, or more labels for a built-in one."""

    labels: list[Phrase] = Field(default=[], max_length=30)
    """Each leading `~`, up to two, makes a label less sure."""
    description: str = Field(default="", max_length=300, exclude_if=is_unset)
    """What the field is, in words for the second reader. A field with no labels is found only by that reader."""
    kind: ValueKind = "text"
    required: bool = False
    """It is flagged when missing. Any other field is flagged as missing only if its label is on the page."""
    optional: bool = Field(default=False, exclude_if=is_unset)
    """It is never flagged as missing."""
    supporting: bool = Field(default=False, exclude_if=is_unset)
    """It only feeds checks, so it is left out when in doubt."""
    announced_by: list[Phrase] = Field(default=[], max_length=30, exclude_if=is_unset)
    """Phrases other than its labels that show that it should be on the page."""
    under: list[Phrase] = Field(default=[], max_length=30, exclude_if=is_unset)
    """Headings of the sections that it stands in."""
    party: Literal["holder", "issuer"] | None = Field(default=None, exclude_if=is_unset)
    """Whose name or address it is. It is then also found with no label, in a letterhead or an address window."""
    column: Literal["current", "ytd"] | None = Field(default=None, exclude_if=is_unset)
    """Which amount of a row it is: this period's, or the year's to date."""
    part: Literal["start", "end"] | None = Field(default=None, exclude_if=is_unset)
    """Which end it is of a range of dates, or of a run of balances."""
    per: Literal["month", "year"] | None = Field(default=None, exclude_if=is_unset)
    """The interval that an amount is for. One that is stated for another interval is converted."""
    unsigned: bool = Field(default=False, exclude_if=is_unset)
    """A minus sign before the amount is dropped."""
    between: tuple[int, int] | None = Field(default=None, exclude_if=is_unset)
    """The least and the most that a number can be."""
    codes: list[BoxCode] = Field(default=[], max_length=4, exclude_if=is_unset)
    """Small numbers that are printed before it in place of a label, such as `4b`."""


def _findable(field: FieldDefinition) -> FieldDefinition:
    if not field.labels and not field.description.strip():
        raise ValueError("a field needs labels or a description")
    return field


class Bound(FrozenRequest):
    """How far one field may lie from another: in days for dates, and as a multiple for amounts."""

    field: Slug
    against: Slug
    least: float = Field(allow_inf_nan=False)
    most: float = Field(allow_inf_nan=False)


class DocumentTypeDefinition(FrozenRequest):
    """A tenant's own type of document, or additions to a built-in one."""

    keywords: list[Phrase] = Field(default=[], max_length=30)
    """Phrases, such as its title, that mark a page as this type. The labels of its fields count too."""
    fields: dict[Slug, Annotated[FieldDefinition, AfterValidator(_findable)]] = Field(default={}, max_length=40)
    shape: Literal["card", "letter"] | None = Field(default=None, exclude_if=is_unset)
    """A card has few words and may have a machine-readable zone. A letter has its values in sentences."""
    other_labels: list[Phrase] = Field(default=[], max_length=100, exclude_if=is_unset)
    """Labels of values that are not wanted, above all those that contain a wanted label."""
    other_headings: list[Phrase] = Field(default=[], max_length=30, exclude_if=is_unset)
    """Headings of sections that hold no wanted value."""
    one_of: list[Slug] = Field(default=[], max_length=10, exclude_if=is_unset)
    """If none of these fields is found, the first is flagged as missing."""
    sums: list[Formula] = Field(default=[], max_length=10, exclude_if=is_unset)
    """Such as `total = rent + fees - discount`."""
    bounds: list[Bound] = Field(default=[], max_length=20, exclude_if=is_unset)

    @model_validator(mode="after")
    def _ties_name_its_fields(self) -> Self:
        kinds = {name: field.kind for name, field in self.fields.items()}
        if not kinds.keys() >= set(self.one_of):
            raise ValueError("one_of must name fields of this type")
        for formula in self.sums:
            names = formula.split()[::2]
            if {kinds.get(name) for name in names} != {"money"} or len(set(names)) < len(names):
                raise ValueError("a sum must name fields of this type whose kind is money, each once")
        for bound in self.bounds:
            if {kinds.get(bound.field), kinds.get(bound.against)} not in ({"money"}, {"date"}):
                raise ValueError("a bound must name two fields of this type, both money or both dates")
        return self


class ExtractionPolicy(FrozenRequest):
    threshold: Probability = 0.82
    """A field or page with less confidence goes to a person."""
    field_thresholds: dict[Slug, Probability] = Field(default={}, max_length=200)
    document_types: dict[Slug, DocumentTypeDefinition] = Field(default={}, max_length=20)
    # These two are left out unless they are set, because a client refuses a policy with a member that it does not know.
    review_findings: dict[FindingCode, bool] = Field(default={}, exclude_if=lambda changes: not changes)
    """Whether a finding that asks for attention sends its job to review, where that differs from the default."""
    recent_days: int | None = Field(default=None, ge=1, le=3_650, exclude_if=lambda days: days is None)
    """How old the newest pay stub or bank statement may be. By default 60."""

    def threshold_for(self, field: str) -> float:
        return self.field_thresholds.get(field, self.threshold)

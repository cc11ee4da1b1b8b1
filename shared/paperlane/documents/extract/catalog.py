"""The types of document: the built-in ones from `types/*.toml`, and a tenant's from its policy."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BeforeValidator

from paperlane.models.extraction_policy import DocumentTypeDefinition, ExtractionPolicy, FieldDefinition
from paperlane.models.vocabulary import ValueKind

Table = dict[str, Any]

OTHER = "other"
"""The type of a paper that is of no known type."""


def split_phrases(phrases: str | list[str]) -> list[str]:
    """The phrases of a list, or of a text that parts them with `|`."""
    if isinstance(phrases, str):
        return [phrase.strip() for phrase in phrases.split("|")]
    return phrases


Phrases = Annotated[list[str], BeforeValidator(split_phrases)]


class FieldSpec(FieldDefinition):
    """A field, free of the limits on how much wording a policy may hold."""

    labels: Phrases = []
    under: Phrases = []
    announced_by: Phrases = []
    shared_labels: Phrases = []
    """Labels such as "Name" that it has in any type. Unlike `labels`, they do not show whose value follows."""

    @property
    def is_only_described(self) -> bool:
        """Whether nothing but its description tells it from any other value of its kind."""
        return bool(self.description) and not (self.labels or self.shared_labels or self.party or self.codes)


class TypeSpec(DocumentTypeDefinition):
    """A type of document, free of the limits on how much wording a policy may hold."""

    name: str
    keywords: Phrases = []
    other_labels: Phrases = []
    other_headings: Phrases = []
    glued_labels: Phrases = []
    fields: dict[str, FieldSpec] = {}  # type: ignore[assignment]
    marks: dict[str, Phrases] = {}
    """More wording for the marks of `wording/common.toml`."""
    broad: bool = False
    """It covers papers that a tenant may have a type of its own for. The tenant's then comes first."""


@cache
def load(path: str) -> Table:
    """A TOML file of this package."""
    table: Table = tomllib.loads((files(__package__) / f"{path}.toml").read_text("utf-8"))
    return table


def type_specs(policy: ExtractionPolicy) -> dict[str, TypeSpec]:
    """Every type that a page may be under a policy."""
    return {name: type_spec(name, policy) for name in (*BUILT_IN_TYPES, *policy.document_types)}


def type_spec(name: str, policy: ExtractionPolicy) -> TypeSpec:
    """A type, with whatever the policy adds to it."""
    own = policy.document_types.get(name)
    if not own:
        return _built_in(name)
    table = _built_in(name).model_dump()
    additions = own.model_dump(exclude_defaults=True)
    for field, definition in additions.pop("fields", {}).items():
        table["fields"][field] = _with_tenants(field, table["fields"].get(field), definition)
    return TypeSpec(**_without_unfit_ties(_merged(table, additions)))


def _without_unfit_ties(table: Table) -> Table:
    """A policy may call `pay_date` money, but the field stays a date, and so cannot be added up."""
    kinds = {name: field.get("kind") for name, field in table["fields"].items()}
    sums = [each for each in table.get("sums", []) if {kinds[name] for name in each.split()[::2]} == {"money"}]
    pairs = ((each, {kinds[each["field"]], kinds[each["against"]]}) for each in table.get("bounds", []))
    return table | {"sums": sums, "bounds": [each for each, kinds in pairs if kinds in ({"money"}, {"date"})]}


def _with_tenants(name: str, built_in: Table | None, definition: Table) -> Table:
    # A tenant who lists a field wants it, even if it is otherwise left out when in doubt.
    table = _merged(built_in or _shared_field(name), {"supporting": False, "optional": False} | definition)
    if name in _FIXED_KINDS:
        table["kind"] = _FIXED_KINDS[name]
    return table


def _merged(table: Table, additions: Table) -> Table:
    """Wording and rules add up. Any other setting is replaced."""
    merged = table | additions
    for name, added in additions.items():
        if isinstance(added, list) and name != "between":
            merged[name] = [*split_phrases(table.get(name, [])), *added]
    return merged


@cache
def _built_in(name: str) -> TypeSpec:
    if name not in BUILT_IN_TYPES:
        return TypeSpec(name=name)
    return TypeSpec(**load(f"types/{name}") | {"name": name, "fields": _fields(name)})


def _fields(document_type: str) -> dict[str, Table]:
    fields: dict[str, Table] = {}
    for name, table in load(f"types/{document_type}")["fields"].items():
        inherited = fields[table["like"]] if "like" in table else _shared_field(name)
        settings = inherited | table
        # TOML has no null, so false takes back what is inherited.
        fields[name] = {
            setting: value for setting, value in settings.items() if setting != "like" and value is not False
        }
    return fields


def _shared_field(name: str) -> Table:
    table = dict(load("wording/common")["fields"].get(name, {}))
    table["shared_labels"] = table.pop("labels", [])
    return table


def _kinds(document_types: list[str]) -> dict[str, ValueKind]:
    return {name: table["kind"] for each in document_types for name, table in _fields(each).items()}


BUILT_IN_TYPES = sorted(file.name.removesuffix(".toml") for file in (files(__package__) / "types").iterdir())
FIELD_KINDS = _kinds(BUILT_IN_TYPES)
"""The kind of each built-in field."""
_FIXED_KINDS = _kinds([name for name in BUILT_IN_TYPES if not load(f"types/{name}").get("broad")])
"""These names keep their kind in a policy. A name such as `amount` or `salary` is the tenant's to define."""

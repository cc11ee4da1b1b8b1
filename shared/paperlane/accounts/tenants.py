"""Tenants, their policies and their API keys."""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Literal

from paperlane.aws.table import Delete, Key, Put
from paperlane.errors import Conflict, NotFound, Refused
from paperlane.models import tenants as shapes
from paperlane.models.evidence import sha256_hex
from paperlane.models.extraction_policy import ExtractionPolicy
from paperlane.models.retention import Retention
from paperlane.records.record import Stored, moment
from paperlane.service.services import Services

_REVOKED = "revoked/"
MAX_POLICY_BYTES = 200_000
"""Half of what a table item may have."""


class Tenant(Stored):
    """A tenant's record, which every request reads."""

    format: Literal[1] = 1
    id: str
    limits: shapes.Limits
    retention: Retention
    mail: shapes.MailPolicy = shapes.MailPolicy()


class StoredKey(shapes.Key):
    """An API key as the table holds it, without its secret."""

    format: Literal[1] = 1
    tenant: str
    sha256: str
    """The digest of the whole key. It has 256 random bits, so a slow hash would add nothing."""


def tenant_key(tenant: str) -> Key:
    return Key(f"TENANT#{tenant}", "TENANT")


def create_tenant(services: Services, tenant: str, limits: shapes.Limits | None = None) -> None:
    """Adds a tenant with the default policy. Raises Conflict if the id is taken."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", tenant):
        raise Refused("invalid_tenant", "A tenant's id has up to 40 lower-case letters, digits, '-' and '_'.")
    record = Tenant(id=tenant, limits=limits or shapes.Limits(), retention=Retention())
    first = Put(tenant_key(tenant), {"record": record.model_dump_json()}, if_absent=True)
    if not services.table.try_write(first, Put(Key("TENANTS", tenant))):
        raise Conflict("tenant_exists", "There already is a tenant with this id.")


def tenant_ids(services: Services) -> Iterator[str]:
    return (item["sk"] for item in services.table.query("TENANTS"))


def get_tenant(services: Services, tenant: str) -> Tenant:
    if (item := services.table.get(tenant_key(tenant))) is None:
        raise NotFound("tenant_not_found", "There is no such tenant.")
    return Tenant.model_validate_json(item["record"])


def set_limits(services: Services, tenant: str, limits: shapes.Limits) -> None:
    _update(services, tenant, {"limits": limits})


def extraction_policy(services: Services, tenant: str) -> ExtractionPolicy:
    """The tenant's thresholds and own document types."""
    item = services.table.get(Key(f"TENANT#{tenant}", "EXTRACTION"))
    return ExtractionPolicy.model_validate_json(item["record"]) if item else ExtractionPolicy()


def signing_policy(services: Services, tenant: str) -> shapes.SigningPolicy:
    item = services.table.get(Key(f"TENANT#{tenant}", "SIGNING"))
    return shapes.SigningPolicy.model_validate_json(item["record"]) if item else shapes.SigningPolicy()


def set_policy(services: Services, tenant: str, policy: shapes.Policy) -> None:
    """Replaces the whole policy, for jobs accepted from now on."""
    extraction = policy.extraction.model_dump_json()
    if len(extraction.encode()) > MAX_POLICY_BYTES:
        raise Refused("policy_too_large", f"An extraction policy may have {MAX_POLICY_BYTES} bytes.")
    # Kept apart, because every request writes its count to the tenant's item and pays for that item's size.
    apart = Put(Key(f"TENANT#{tenant}", "EXTRACTION"), {"format": 1, "record": extraction})
    signing = Put(Key(f"TENANT#{tenant}", "SIGNING"), {"format": 1, "record": policy.signing.model_dump_json()})
    _update(services, tenant, {"retention": policy.retention, "mail": policy.mail}, apart, signing)


def _update(services: Services, tenant: str, members: dict[str, object], *also: Put) -> None:
    before = get_tenant(services, tenant)
    after = before.model_copy(update=members).model_dump_json()
    put = Put(tenant_key(tenant), {"record": after}, {"record": before.model_dump_json()})
    if not services.table.try_write(put, *also):
        raise Conflict("changed_meanwhile", "The tenant was changed at the same time. Try again.")


def create_key(
    services: Services, tenant: str, scopes: Sequence[shapes.Scope], label: str | None = None
) -> shapes.NewKey:
    """A new API key. This answer is the only place where its secret appears."""
    get_tenant(services, tenant)
    key_id = secrets.token_hex(8)
    key = shapes.NewKey(
        id=key_id,
        scopes=sorted(set(scopes)),
        label=label,
        created_at=moment(services.now()),
        api_key=f"pl_{key_id}_{secrets.token_hex(32)}",
    )
    stored = StoredKey(**key.model_dump(exclude={"api_key"}), tenant=tenant, sha256=sha256_hex(key.api_key.encode()))
    record = {"record": stored.model_dump_json()}
    services.table.write(*(Put(place, record) for place in _key_places(tenant, key_id)))
    return key


def find_key(services: Services, key_id: str) -> StoredKey | None:
    item = services.table.get(Key(f"KEY#{key_id}", "KEY"))
    return StoredKey.model_validate_json(item["record"]) if item else None


def list_keys(services: Services, tenant: str, after: str | None = None) -> Iterator[shapes.Key]:
    items = services.table.query(f"TENANT#{tenant}", "KEY#", after=after)
    return (shapes.Key.model_validate_json(item["record"]) for item in items)


def revoke_key(services: Services, tenant: str, key_id: str) -> None:
    """Deletes a key, which also ends the links that it minted."""
    key = find_key(services, key_id)
    if key is None or key.tenant != tenant:
        raise NotFound("key_not_found", "There is no such key.")
    services.table.write(*(Delete(place) for place in _key_places(tenant, key_id)))
    services.bucket.put(f"{_REVOKED}{tenant}/{key_id}", b"")  # Or a restore of the table would bring the key back.


def revoked_keys(services: Services) -> Iterator[tuple[str, str]]:
    """The tenant and id of each key that has been revoked."""
    for stored in services.bucket.objects(_REVOKED):
        tenant, key_id = stored.key.removeprefix(_REVOKED).split("/")
        yield tenant, key_id


def _key_places(tenant: str, key_id: str) -> list[Key]:
    """A key is stored twice: where a request finds it by its id, and in its tenant's list."""
    return [Key(f"KEY#{key_id}", "KEY"), Key(f"TENANT#{tenant}", f"KEY#{key_id}")]

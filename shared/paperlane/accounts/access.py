"""Who is calling: an API key, or a token that one of our links carries."""

from __future__ import annotations

import base64
import hmac
import math
import re
from dataclasses import dataclass
from typing import Literal

from paperlane.accounts.tenants import Tenant, find_key, tenant_key
from paperlane.aws.table import Add, Put
from paperlane.errors import Forbidden, NotFound, OverLimit, Unauthorized
from paperlane.models.base import Link
from paperlane.models.evidence import sha256_hex
from paperlane.models.languages import Language
from paperlane.models.mail import Confirmation
from paperlane.records import store
from paperlane.records.record import DAY, DOWNLOAD_DAYS, Job, Stored, moment
from paperlane.service.services import Services

RATE_WINDOW_SECONDS = 5
_API_KEY = re.compile(r"(?i:bearer) +(?P<key>pl_(?P<id>[0-9a-f]{16})_[0-9a-f]{64})")
_LINK_TOKEN = re.compile(r"(?i:bearer) +plt_(?P<payload>[\w-]+)\.(?P<mac>[0-9a-f]{32})", re.ASCII)


class Grant(Stored):
    """What a link's token allows. Its holder can read it, so it holds ids, and words that are meant for them."""

    format: Literal[1]
    scope: Literal["review", "sign", "upload"]
    tenant: str
    actor: str
    expires_at: int
    key_id: str | None = None
    job_id: str | None = None
    signer_id: str | None = None
    nonce: str | None = None
    confirmed_by: Confirmation | None = None
    subject_hash: str | None = None
    reference: str | None = None
    redact: bool = False
    title: str | None = None
    asks_for: list[str] = []
    language: Language | None = None


@dataclass(frozen=True)
class Caller:
    """Who makes a request, and what they may do."""

    tenant: Tenant
    actor: str
    scopes: tuple[str, ...]
    key_id: str | None
    grant: Grant | None = None

    def require(self, *any_of: str) -> None:
        """Raises Forbidden unless the caller has one of these scopes."""
        if not set(any_of) & set(self.scopes):
            raise Forbidden("missing_scope", f"This request needs the scope {' or '.join(any_of)}.")

    @property
    def only_job(self) -> str | None:
        """The id of the one job that the caller's link is limited to, if it is."""
        return self.grant.job_id if self.grant else None

    def job(self, services: Services, job_id: str) -> Job:
        """A job that the caller may reach. Raises NotFound for any other."""
        if self.only_job not in (None, job_id):
            raise NotFound("job_not_found", "There is no such job.")
        return store.get(services, self.tenant.id, job_id)


def mint_link(services: Services, grant: Grant, base_url: str) -> Link:
    """A signed token for the grant, and the address of the page that takes it."""
    members = grant.model_dump_json(exclude_defaults=True).encode()
    payload = base64.urlsafe_b64encode(members).decode().rstrip("=")
    token = f"plt_{payload}.{_mac(services, payload)}"
    # Browsers keep the fragment out of requests and referrers.
    return Link(token=token, url=f"{base_url}/{grant.scope}#{token}", expires_at=moment(grant.expires_at))


def authenticate(services: Services, authorization: str) -> Caller:
    """The caller behind an Authorization header. Nothing is cached, so a revoked key stops at once."""
    caller = _holder_of_key(services, authorization) or _holder_of_link(services, authorization)
    if caller is None:
        raise Unauthorized("unauthorized", "Send a valid API key as `Authorization: Bearer <key>`.")
    return caller


def _holder_of_key(services: Services, authorization: str) -> Caller | None:
    match = _API_KEY.fullmatch(authorization)
    if match is None:
        return None
    key = find_key(services, match["id"])
    if key is None or not hmac.compare_digest(key.sha256, sha256_hex(match["key"].encode())):
        return None
    tenant = _count_request(services, key.tenant, "key_requests")
    return Caller(tenant, f"key:{key.id}", tuple(key.scopes), key.id)


def revoked_error() -> Unauthorized:
    return Unauthorized("link_revoked", "This link has been revoked. Ask for a new one.")


def _holder_of_link(services: Services, authorization: str) -> Caller | None:
    match = _LINK_TOKEN.fullmatch(authorization)
    if match is None or not hmac.compare_digest(match["mac"], _mac(services, match["payload"])):
        return None
    grant = Grant.model_validate_json(base64.urlsafe_b64decode(match["payload"] + "=="))
    if grant.expires_at <= services.now() and not _was_extended(services, grant):
        raise Unauthorized("link_expired", "This link has expired. Ask for a new one.")
    if grant.key_id and find_key(services, grant.key_id) is None:
        raise revoked_error()
    tenant = _count_request(services, grant.tenant, "link_requests")
    return Caller(tenant, grant.actor, (grant.scope,), grant.key_id, grant)


def _was_extended(services: Services, grant: Grant) -> bool:
    """Whether it is a signer's link that still serves, because their deadline has moved since it was made."""
    if grant.scope != "sign" or grant.confirmed_by == "code":
        return False
    job = store.find(services, grant.job_id or "")
    if job is None or job.signing is None or not job.signing.is_extended:
        return False
    return services.now() < job.signing.deadline + DOWNLOAD_DAYS * DAY


def _mac(services: Services, payload: str) -> str:
    return services.hasher.hash("token", "", payload)


def _count_request(services: Services, tenant_id: str, counter: str) -> Tenant:
    """Counts the request and reads the tenant in one call. Outsiders hold links, so those have their own count."""
    key = tenant_key(tenant_id)
    now = services.now()
    item = services.table.add_to_existing(Add(key, {counter: 1}))
    tenant = Tenant.model_validate_json(item["record"])
    window_ends_at = item.get("window_ends_at", 0)
    if now >= window_ends_at:
        fresh = {"record": item["record"], counter: 1, "window_ends_at": int(now) + RATE_WINDOW_SECONDS}
        # The condition keeps a policy change that landed in between.
        services.table.try_write(Put(key, fresh, {"record": item["record"]}))
    elif item[counter] > tenant.limits.requests_per_second * RATE_WINDOW_SECONDS:
        message = f"This tenant may make {tenant.limits.requests_per_second} requests a second."
        raise OverLimit("rate_limited", message, math.ceil(window_ends_at - now))
    return tenant

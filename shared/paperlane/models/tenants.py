"""Tenants' policies, keys and webhooks."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from paperlane.models.base import Answer, Id, Listing, Reference, Request
from paperlane.models.consent import ConsentText
from paperlane.models.extraction_policy import ExtractionPolicy
from paperlane.models.languages import Language
from paperlane.models.packets import ROLES
from paperlane.models.retention import Retention

Scope = Literal["submit", "read", "review", "admin"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

MAX_ROLES = 100


class SigningPolicy(Request):
    consent_text: dict[Language, ConsentText] = {}
    """What signers agree to, by language, in place of Paperlane's words. A language that it lacks gets its English."""
    roles: list[Id] = Field(list(ROLES), min_length=1, max_length=MAX_ROLES)
    """What a packet's sources may be filed as."""


class MailPolicy(Request):
    sender_name: str | None = Field(None, min_length=1, max_length=100)
    """Who the tenant's mail says that it is from, such as "Acme HR". The address is the deployment's."""


class Policy(Request):
    retention: Retention = Field(default_factory=Retention)
    extraction: ExtractionPolicy = Field(default_factory=ExtractionPolicy)
    # Each is left out while it is the default: a client refuses a policy with a member that it does not know.
    signing: SigningPolicy = Field(default_factory=SigningPolicy, exclude_if=lambda given: given == SigningPolicy())
    mail: MailPolicy = Field(default_factory=MailPolicy, exclude_if=lambda given: given == MailPolicy())


class Limits(Request):
    """Set by the operator, not by the tenant."""

    requests_per_second: int = Field(200, ge=1)
    jobs_in_flight: int = Field(10_000, ge=1)
    mails_per_minute: int = Field(120, ge=1)


class Identity(Answer):
    tenant: str
    actor: str
    scopes: list[str]
    job_id: str | None = None
    """Set where a token works for one job only."""
    region: str | None = None
    """The AWS region that holds the tenant's documents."""


class KeyRequest(Request):
    scopes: list[Scope] = Field(min_length=1, max_length=4)
    label: Reference | None = None


class Key(Answer):
    id: str
    scopes: list[Scope]
    label: str | None = None
    created_at: datetime


class NewKey(Key):
    api_key: str
    """Shown this once. Only its hash is stored."""


class KeyList(Listing):
    keys: list[Key]


class WebhookRequest(Request):
    url: str = Field(pattern=r"^https?://[!-~]+$", max_length=1_000)


class Webhook(Answer):
    id: str
    url: str
    enabled: bool
    """An endpoint that answers 410 is disabled."""
    created_at: datetime


class WebhookWithSecret(Webhook):
    secret: str


class WebhookList(Listing):
    webhooks: list[Webhook]


class NoticeData(Answer):
    tenant: str
    job_id: str
    kind: str
    state: str
    revision: int
    reference: str | None = None
    error_code: str | None = None
    signer_id: str | None = None
    expires_at: datetime | None = None


class Notice(Answer):
    """The body of a webhook, and the detail of an EventBridge event. It may arrive twice: `id` stays the same."""

    id: str
    type: str
    timestamp: datetime
    data: NoticeData


class DeliveryTry(Answer):
    at: datetime
    status: int | None = None
    error: str | None = None


class Delivery(Answer):
    notice: Notice
    state: Literal["pending", "delivered", "failed"] = "pending"
    tries: list[DeliveryTry] = []
    next_try_at: datetime | None = None


class DeliveryList(Listing):
    deliveries: list[Delivery]

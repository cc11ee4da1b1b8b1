"""What an auditor checks: the event chain, commit manifests, checkpoints and erasure receipts.

Digests and signatures cover canonical JSON. Signatures are ECDSA P-256 over SHA-256, in DER and then base64.
"""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import JsonValue

from paperlane.models.base import Answer, Listing
from paperlane.models.forms import OutputRecord
from paperlane.models.jobs import InputStatus, Kind, RetentionClass, UnreadablePage
from paperlane.models.packets import AssemblyRecord
from paperlane.models.placed import OMIT_EMPTY
from paperlane.models.retention import Retention

Outcome = Literal["completed", "needs_review", "awaiting_signature", "rejected"]


def canonical(members: Mapping[str, Any], *, without: str = "") -> bytes:
    """Sorted keys, no spaces, ASCII only."""
    kept = {name: value for name, value in members.items() if name != without}
    return json.dumps(kept, sort_keys=True, separators=(",", ":")).encode()


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Event(Answer):
    """`hash` is the SHA-256 of all the other members. `previous` is the hash of the event before, or empty."""

    schema_version: Literal[1] = 1
    job_id: str
    sequence: int
    type: str
    at: str
    actor: str
    attempt: int
    """Of the task that the event is about, from 1. It is 0 where no task is involved."""
    state: str
    detail: dict[str, JsonValue] = {}
    previous: str
    hash: str = ""


class EventList(Listing):
    events: list[Event]


class StoredArtifact(Answer):
    name: str
    role: Literal["output", "page", "source"] = "output"
    """An output is what the job is for. A page is an image for a reviewer or signer. A source serves replay."""
    media_type: str
    bytes: int
    sha256: str
    retention: RetentionClass
    key: str
    input: str | None = None
    page: int | None = None


class CommitManifest(Answer):
    """One revision of a job's result. It can hold file names, so it is content, and is erased with the rest."""

    schema_version: Literal[1] = 1
    job_id: str
    kind: Kind
    revision: int
    attempt_id: str
    build_id: str
    workflow_version: str
    created_at: datetime
    previous_sha256: str | None
    """Of the revision before."""
    inputs: list[InputStatus]
    retention: Retention
    outcome: Outcome
    artifacts: list[StoredArtifact]
    checks: dict[str, JsonValue] = {}
    """What was checked before the commit."""
    unreadable_pages: list[UnreadablePage] = []
    crops: list[StoredArtifact] | None = None
    """Pictures of the doubtful values, which go with the reviewer's decision. None where they were not looked for."""
    facts: StoredArtifact | None = None
    """For `ocr`: what its subject's application needs of each document."""
    template: dict[str, JsonValue] | None = None
    """For `fill`: its id, revision and sha256."""
    outputs: list[OutputRecord] = []
    """For `fill`: each filled form, whichever archive holds it."""
    quarantined: Annotated[list[StoredArtifact], OMIT_EMPTY] = []
    """For a batch whose rows have subjects: the outputs that are held back, so that an erasure finds them."""
    counts: Annotated[dict[str, int], OMIT_EMPTY] = {}
    """In a revision that leaves out erased rows: the job's counts from then on."""
    assembly: AssemblyRecord | None = None
    sealed: bool = False
    """Whether packet.pdf carries a seal. So then does each part whose digest is not the one in `assembly`."""
    decisions: list[dict[str, JsonValue]] = []
    """The review, signatures or erasures that led to this revision, as ids, times and digests."""

    @property
    def document_sha256(self) -> str:
        """The digest of what signers are asked to sign."""
        return self.assembly.packet_sha256 if self.assembly else ""


class Signed(Answer):
    """`signature` covers all the other members."""

    schema_version: Literal[1] = 1
    key_fingerprint: str = ""
    """SHA-256 of the public key's DER."""
    signature: str = ""


class ManifestSignature(Answer):
    revision: int
    sha256: str
    signature: str
    """Over the manifest file's exact bytes."""


class Checkpoint(Signed):
    """Pins the end of the chain, so that no event can be dropped from it."""

    type: Literal["checkpoint"] = "checkpoint"
    job_id: str
    at: datetime
    event_count: int
    last_event_hash: str
    manifests: list[ManifestSignature]
    erased: bool = False
    content_available: bool = False
    """Whether the manifests could still be fetched."""
    withdrawn_revisions: Annotated[int, OMIT_EMPTY] = 0
    """So many of the earliest revisions held rows that have gone. Only their manifests' digests are left."""


class Removed(Answer):
    what: str
    count: int
    bytes: int = 0
    at: datetime


class Remaining(Answer):
    what: str
    expires_at: datetime


class Receipt(Signed):
    type: Literal["erasure_receipt"] = "erasure_receipt"
    job_id: str
    erasure_id: Annotated[str, OMIT_EMPTY] = ""
    """Set if the receipt is for one subject's rows in a batch, and not for the job."""
    revision: Annotated[int, OMIT_EMPTY] = 0
    """The first that is without those rows."""
    requested_at: datetime
    requested_by: str
    erased_at: datetime
    """When a second listing found nothing left."""
    removed: list[Removed]
    remaining: list[Remaining]
    event_count: int
    last_event_hash: str
    """The chain as it stood before the `erased` or `rows_erased` event."""


class PublicKey(Answer):
    pem: str
    fingerprint: str


class Evidence(Answer):
    """With the first `checkpoint.event_count` events, this is all that an offline check needs."""

    public_key: PublicKey
    checkpoint: Checkpoint
    manifest_urls: list[str]
    """In the order of `checkpoint.manifests`, less the withdrawn ones. Empty once the content has gone."""
    receipt: Receipt | None = None
    row_receipts: Annotated[list[Receipt], OMIT_EMPTY] = []

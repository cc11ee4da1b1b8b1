"""Accepting a job, once."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from functools import cached_property

from paperlane.accounts.tenants import Tenant
from paperlane.aws.table import ConditionFailed, Key, Put, Write, back_off
from paperlane.errors import Conflict, OverLimit, Refused
from paperlane.jobs.account import TenantAccount
from paperlane.models.base import Upload
from paperlane.models.evidence import sha256_hex
from paperlane.models.jobs import InputStatus, JobNames, JobRequest
from paperlane.pipelines.admission import Admission, SignatureRequest
from paperlane.pipelines.kinds import plan_of
from paperlane.pipelines.order import Options
from paperlane.privacy import holds
from paperlane.records import bucket_keys, content, names, retention, store
from paperlane.records.record import Job, RowState, SignerState, Signing, new_id
from paperlane.records.states import ENDED, IN_FLIGHT
from paperlane.service.services import Services

MAX_ATTEMPTS = 3
RETRY_WINDOW_SECONDS = 30 * 60
LOST_UPLOAD_EVENT_SECONDS = 60
"""How soon the sweeper looks for uploads whose events never came."""
MAX_LOST_RACES = 25
FULL_TENANT_RETRY_SECONDS = 10
_CONTENT_MEMBERS = {"kind", "subject_hash", "reference", "workflow_version", "inputs", "options"}
"""The members of a record that two jobs share when one is a duplicate of the other."""


def submit(
    services: Services,
    tenant: Tenant,
    actor: str,
    request: JobRequest,
    key: str,
    subject_hash: str | None = None,
    retakes: str | None = None,
) -> Job:
    """The job that this idempotency key, or this content, already made, or else a new one."""
    plan = plan_of(request.kind)
    if subject := plan.subject(request):
        subject_hash = services.hasher.hash("subject", tenant.id, subject)
    elif corrected_id := plan.corrected_job(request):  # Or the subject's erasure would miss the correction.
        subject_hash = store.get(services, tenant.id, corrected_id).subject_hash
    submission = _Submission(services, tenant, actor, request, key, subject_hash, retakes)
    for tries in range(MAX_LOST_RACES):
        try:
            return submission.accept()
        except ConditionFailed:
            back_off(tries)
    raise Conflict("request_in_progress", "The same request is still being accepted. Send it again.")


def job_of_key(services: Services, tenant: str, key: str) -> Job | None:
    """The job that this idempotency key has made, whatever the request was."""
    claim = services.table.get(_key_item(services, tenant, key))
    return store.get(services, tenant, claim["job_id"]) if claim else None


def _key_item(services: Services, tenant: str, key: str) -> Key:
    return Key(f"IDEMPOTENCY#{tenant}#{services.hasher.hash('key', tenant, key)}", "KEY")


def upload_urls(services: Services, job: Job) -> list[Upload]:
    """Where to send each input that has not arrived."""
    uploads = []
    for index, each in enumerate(job.inputs):
        if job.state == "awaiting_upload" and not each.received:
            url, headers = services.bucket.upload_url(bucket_keys.upload(job, index), each.bytes, each.sha256)
            uploads.append(Upload(input=each.id, url=url, headers=headers))
    return uploads


@dataclass
class _Submission:
    """One request for a job."""

    services: Services
    tenant: Tenant
    actor: str
    request: JobRequest
    idempotency_key: str
    subject_hash: str | None
    retakes: str | None

    def accept(self) -> Job:
        """Raises ConditionFailed if another request wrote first."""
        if job := self._job_of_key():
            # The first request may have died between its transaction and this write.
            if job.state == "awaiting_upload" and self.services.bucket.find(bucket_keys.request(job)) is None:
                self._store_names(job)
                self._store_private_part(job)
            return job
        job = self._new_job()
        earlier, content_claim = _same_content(self.services, job)
        job = self._reuse(earlier) if earlier else self._create(job, content_claim)
        self._store_names(job)
        if job.state == "awaiting_upload":
            self._store_private_part(job)
        return job

    @cached_property
    def _admission(self) -> Admission:
        account = TenantAccount(self.services, self.tenant.id)
        return plan_of(self.request.kind).admit(self.request, account)

    @cached_property
    def _names(self) -> JobNames | None:
        return names.given_in(self.request)

    @cached_property
    def _fingerprint(self) -> str:
        return self.services.hasher.hash("request", self.tenant.id, self.request.model_dump_json())

    @cached_property
    def _key_item(self) -> Key:
        return _key_item(self.services, self.tenant.id, self.idempotency_key)

    def _job_of_key(self) -> Job | None:
        claim = self.services.table.get(self._key_item)
        if claim is None:
            return None
        if claim["fingerprint"] != self._fingerprint:
            raise Refused("idempotency_key_reused", "This Idempotency-Key was used with another request.")
        return store.get(self.services, self.tenant.id, claim["job_id"])

    def _bind_key(self, job: Job) -> list[Write]:
        return [
            Put(self._key_item, {"job_id": job.id, "fingerprint": self._fingerprint}, if_absent=True),
            Put(Key(f"JOB#{job.id}", self._key_item.pk)),  # By which erasure finds the key.
        ]

    def _new_job(self) -> Job:
        admission = self._admission
        now = self.services.now()
        job = Job(
            format=1,
            id=new_id("job", now),
            tenant=self.tenant.id,
            kind=self.request.kind,
            state="awaiting_upload",
            reference=self.request.reference,
            subject_hash=self.subject_hash,
            created_by=self.actor,
            has_names=self._names is not None,
            workflow_version=admission.workflow_version,
            inputs=[InputStatus(**each.model_dump()) for each in self.request.inputs],
            options=Options.model_validate(admission.options.model_dump(exclude_defaults=True)),
            signing=_signing(self.services, admission.signature_request),
            warnings=list(admission.warnings),
            retakes=self.retakes,
            rows=RowState() if admission.has_row_subjects else None,
            retention=self.tenant.retention,
            created_at=now,
            state_since=now,
            deadline=now + retention.UPLOAD_WINDOW_SECONDS,
            check_at=now + LOST_UPLOAD_EVENT_SECONDS,
            max_attempts=MAX_ATTEMPTS,
            retry_window_seconds=RETRY_WINDOW_SECONDS,
        )
        # With no subject, two people's copies of one file must not share a job, or one's erasure would take the
        # other's. An upload link sees only its own jobs.
        if self.subject_hash and not job.upload_link:
            same = job.model_dump_json(include=_CONTENT_MEMBERS) + sha256_hex(admission.private)
            job.content_hash = self.services.hasher.hash("content", self.tenant.id, same)
        return job

    def _reuse(self, job: Job) -> Job:
        """Binds the key through the record, so that an erasure either comes first or finds the key."""
        draft = store.begin(self.services, job, self.actor)
        draft.writes += self._bind_key(job)
        draft.job.has_names = job.has_names or self._names is not None
        draft.audit("resubmitted")
        store.save(self.services, job, draft)
        return draft.job

    def _create(self, job: Job, content_claim: list[Write]) -> Job:
        self._require_room()
        draft = store.begin(self.services, job, self.actor)
        draft.writes += [*self._bind_key(job), *content_claim]
        draft.audit(
            "accepted",
            kind=job.kind,
            workflow_version=job.workflow_version,
            sources={each.id: each.sha256 for each in job.inputs},
            options=job.options.model_dump(mode="json", exclude_defaults=True),
            retention=job.retention.model_dump(mode="json"),
        )
        holds.follow_subject_hold(self.services, draft)
        store.save(self.services, None, draft)
        return draft.job

    def _require_room(self) -> None:
        usage = store.usage(self.services, self.tenant.id)
        in_flight = sum(usage[f"jobs_{state}"] for state in IN_FLIGHT)
        limit = self.tenant.limits.jobs_in_flight
        if in_flight >= limit:
            message = f"This tenant may have {limit} jobs in flight. Wait for some to end."
            raise OverLimit("too_many_jobs", message, retry_after_seconds=FULL_TENANT_RETRY_SECONDS)

    def _store_names(self, job: Job) -> None:
        if self._names:
            names.write(self.services, job, self._names)

    def _store_private_part(self, job: Job) -> None:
        content.write(self.services, job, bucket_keys.request(job), self._admission.private)


def _signing(services: Services, request: SignatureRequest | None) -> Signing | None:
    if request is None:
        return None
    if request.notify or request.needs_code:
        services.settings.require_mail()
    signers = [SignerState(id=signer_id, nonce=secrets.token_hex(8)) for signer_id in request.signer_ids]
    return Signing(
        signers=signers,
        in_order=request.in_order,
        within_days=request.within_days,
        notify=request.notify,
        needs_code=request.needs_code,
    )


def _same_content(services: Services, job: Job) -> tuple[Job | None, list[Write]]:
    """An earlier job that serves, or else the write that makes this one the job for its content."""
    if not job.content_hash:
        return None, []
    key = store.content_key(job)
    claim = services.table.get(key)
    if claim is None:
        return None, [Put(key, {"job_id": job.id}, if_absent=True)]
    earlier = store.find(services, claim["job_id"])
    if earlier and _still_serves(earlier, job.created_at):
        return earlier, []
    return None, [Put(key, {"job_id": job.id}, if_equal={"job_id": claim["job_id"]})]


def _still_serves(job: Job, now: float) -> bool:
    """Whether this job gives all that a new one with the same content would."""
    is_whole = retention.is_available(job, "data", now) and retention.is_available(job, "scan", now)
    is_late = job.deadline is not None and job.deadline <= now
    if not is_whole or is_late or job.corrected_by:
        return False
    if job.rows and (job.rows.erasures or job.awaits_rewrite or job.withdrawn_revisions):
        return False
    if job.signing:
        # Whoever asks again once the signatures are in wants new ones.
        return job.lacks_signatures
    return job.state == "completed" or job.state not in ENDED

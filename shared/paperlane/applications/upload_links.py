"""Upload links: an applicant may send files for one subject, and learn whether they could be read."""

from __future__ import annotations

import secrets

from paperlane.accounts.access import Caller, Grant, mint_link
from paperlane.applications import grouping
from paperlane.errors import Conflict, Forbidden, NotFound, Refused
from paperlane.jobs.submit import submit, upload_urls
from paperlane.models.jobs import JobNames, OcrRequest
from paperlane.models.languages import DEFAULT_LANGUAGE
from paperlane.models.mail import ADDRESS_ADVICE, mailable
from paperlane.models.people import (
    ApplicantRequest,
    ApplicantStatus,
    ApplicantView,
    SentFile,
    SentJob,
    UploadLink,
    UploadLinkRequest,
)
from paperlane.notify.applicants import queue_link
from paperlane.notify.mail import Letter
from paperlane.records import bucket_keys, names, retention, store
from paperlane.records.change import Change
from paperlane.records.record import UPLOAD_LINK, Job, moment
from paperlane.records.states import RUNNING
from paperlane.service.services import Services

MAX_JOBS_A_LINK = 50


def create_link(
    services: Services, caller: Caller, request: UploadLinkRequest, base_url: str, subject_hash: str | None = None
) -> UploadLink:
    """A link for an applicant, which ends with the caller's key. All that it sends is one application."""
    address = _address_to_mail(services, request)
    tenant = caller.tenant.id
    actor = UPLOAD_LINK + secrets.token_hex(8)
    if request.subject:
        subject_hash = services.hasher.hash("subject", tenant, request.subject)
    subject_hash = subject_hash or grouping.stand_in_subject(services, tenant, actor)
    grant = Grant(
        format=1,
        scope="upload",
        tenant=tenant,
        actor=actor,
        expires_at=int(services.now()) + request.expires_in_seconds,
        key_id=caller.key_id,
        subject_hash=subject_hash,
        reference=request.reference,
        redact=request.redact,
        title=request.title,
        asks_for=request.asks_for,
        language=request.language,
    )
    link = UploadLink(**dict(mint_link(services, grant, base_url)))
    if address:
        language = request.language or DEFAULT_LANGUAGE
        letter = Letter(
            kind="upload", language=language, address=address, name="", secret=link.url, until=link.expires_at
        )
        link.mail_id = queue_link(services, tenant, subject_hash, letter)
    return link


def _address_to_mail(services: Services, request: UploadLinkRequest) -> str | None:
    if not request.notify:
        if request.email:
            raise Refused("invalid_request", "`email` is only for mailing the link. Set `notify` too, or leave it out.")
        return None
    if not request.email:
        raise Refused("missing_email", "`notify` needs the applicant's address, as `email`.")
    if not mailable(request.email):
        raise Refused("invalid_email", f"This address cannot be mailed. {ADDRESS_ADVICE}")
    services.settings.require_mail()
    return request.email


def send(services: Services, caller: Caller, grant: Grant, request: ApplicantRequest, key: str) -> ApplicantStatus:
    """Starts a job for an applicant's files."""
    sent = _sent_with(services, grant)
    if len(sent) >= MAX_JOBS_A_LINK:
        raise Forbidden("link_used_up", "This link has been used too often. Ask for a new one.")
    job_request = OcrRequest(
        kind="ocr",
        inputs=request.inputs,
        reference=grant.reference,
        title=grant.title,
        redact=grant.redact,
    )
    # Each link has idempotency keys of its own, and can replace only its own jobs.
    link_key = f"{grant.actor}\0{key}"
    retakes = request.replaces if any(each.id == request.replaces for each in sent) else None
    # A link of version 0.2.0 may have no subject, while its jobs have since been given one.
    subject_hash = grant.subject_hash or next((each.subject_hash for each in sent if each.subject_hash), None)
    job = submit(services, caller.tenant, grant.actor, job_request, link_key, subject_hash, retakes)
    status = progress(services, grant, job)
    if request.reuse_files and status.uploads:
        reused_ids = _reuse_files(services, job, sent)
        status.uploads = [each for each in status.uploads if each.input not in reused_ids]
    return status


def view(services: Services, grant: Grant) -> ApplicantView:
    """What the link asks for, and what it has sent."""
    sent = _sent_with(services, grant)
    kept = _kept_files(services, sent)
    shown = [job for job in reversed(sent) if grouping.is_live(job, services.now()) and job.state != "cancelled"]
    jobs = []
    for job, job_names in zip(shown, names.read_many(services, shown), strict=True):
        file_names = (job_names or JobNames()).files
        files = [
            SentFile(**dict(each), name=file_names.get(each.id), reusable=each.sha256 in kept) for each in job.inputs
        ]
        jobs.append(SentJob(**dict(progress(services, grant, job)), sent_at=moment(job.created_at), files=files))
    return ApplicantView(asks_for=grant.asks_for, language=grant.language, jobs=jobs)


def send_anyway(services: Services, grant: Grant, job: Job) -> ApplicantStatus:
    """Records that the applicant will not retake a job's unreadable pages, which a reviewer then sees as they are."""
    if progress(services, grant, job).state not in ("retake", "received"):
        raise Conflict("wrong_state", "These files have not been read.")

    def record(change: Change) -> None:
        if change.job.unreadable_pages and not change.job.sent_anyway:
            change.job.sent_anyway = True
            change.audit("sent_anyway")

    return progress(services, grant, store.change(services, job, grant.actor, record))


def progress(services: Services, grant: Grant, job: Job) -> ApplicantStatus:
    """What the applicant may learn of a job that they sent."""
    if job.upload_link != grant.actor:
        raise NotFound("job_not_found", "There is no such job.")
    if job.unreadable_pages and not job.sent_anyway:
        return ApplicantStatus(id=job.id, state="retake", unreadable_pages=job.unreadable_pages)
    if job.revisions:
        return ApplicantStatus(id=job.id, state="received")
    if job.state == "awaiting_upload":
        return ApplicantStatus(id=job.id, state="uploading", uploads=upload_urls(services, job))
    if job.state in RUNNING:
        return ApplicantStatus(id=job.id, state="reading")
    return ApplicantStatus(id=job.id, state="refused", error=job.error)


def _sent_with(services: Services, grant: Grant) -> list[Job]:
    """The link's jobs, newest first."""
    return store.listed_jobs(services, grant.tenant, "link", grant.actor)


def _kept_files(services: Services, jobs: list[Job]) -> dict[str, str]:
    """The bucket keys of the inputs that these jobs still have, by their digests."""
    kept: dict[str, str] = {}
    for job in jobs:
        if retention.is_available(job, "scan", services.now()):
            kept |= {each.sha256: bucket_keys.source(job, n) for n, each in enumerate(job.inputs) if each.received}
    return kept


def _reuse_files(services: Services, job: Job, earlier: list[Job]) -> set[str]:
    """Uploads for the applicant what an earlier job still has, and returns those inputs' ids."""
    kept = _kept_files(services, earlier)
    reused_ids = set()
    for index, each in enumerate(job.inputs):
        if not each.received and each.sha256 in kept and (data := services.bucket.find(kept[each.sha256])):
            services.bucket.put(bucket_keys.upload(job, index), data, each.media_type, each.sha256)
            reused_ids.add(each.id)
    return reused_ids

"""Which jobs form one application: those of a subject or, without one, of an upload link, or else a job alone."""

from __future__ import annotations

from paperlane.records import content, retention, store
from paperlane.records.change import Change
from paperlane.records.record import Job
from paperlane.service.services import Services


def is_live(job: Job, now: float) -> bool:
    """Whether the job is part of an application: it reads documents, still has them, and was not replaced."""
    return job.kind == "ocr" and not job.corrected_by and retention.is_available(job, "data", now)


def group_of(job: Job) -> tuple[str, str]:
    """What the job's application is listed by, and the value."""
    if job.subject_hash:
        return "subject", job.subject_hash
    return ("link", job.upload_link) if job.upload_link else ("job", job.id)


def live_jobs_with(services: Services, job: Job) -> list[Job]:
    """The jobs of this job's application, oldest first."""
    return [each for each in reversed(_all_with(services, job)) if is_live(each, services.now())]


def live_jobs_of_subject(services: Services, tenant: str, subject: str) -> list[Job]:
    """The jobs of a subject's application, oldest first."""
    listed = store.listed_jobs(services, tenant, "subject", services.hasher.hash("subject", tenant, subject))
    return [job for job in reversed(listed) if is_live(job, services.now())]


def stand_in_subject(services: Services, tenant: str, name: str) -> str:
    """The subject's hash for a link or a job, by its id, that was given no subject."""
    return services.hasher.hash("subject", tenant, f"\0{name}")


def ensure_subject(services: Services, job: Job, actor: str) -> str:
    """The hash of the application's subject. Jobs that have none get a stand-in, so that others can join them."""
    if job.subject_hash:
        return job.subject_hash
    content.require(job, services.now())
    subject_hash = stand_in_subject(services, job.tenant, job.upload_link or job.id)

    def assign(change: Change) -> None:
        if not change.job.subject_hash and not change.job.content_gone:
            change.job.subject_hash = subject_hash
            change.audit("grouped")

    # The job itself goes last, so that asking again finishes what was cut short.
    for each in sorted(_all_with(services, job), key=lambda each: each.id == job.id):
        store.change(services, each, actor, assign)
    return subject_hash


def _all_with(services: Services, job: Job) -> list[Job]:
    by, value = group_of(job)
    return [job] if by == "job" else store.listed_jobs(services, job.tenant, by, value)

"""Applications"""

from __future__ import annotations

from collections.abc import Sequence

from paperlane.api.jobs import with_uploads
from paperlane.api.queries import ApplicationQuery
from paperlane.api.routing import Call, route
from paperlane.applications import grouping, listing, upload_links
from paperlane.errors import Refused
from paperlane.jobs import submit
from paperlane.media import PDF
from paperlane.models.application_list import ApplicationList, ApplicationStatus
from paperlane.models.applications import ApplicationRequest, SubjectApplication
from paperlane.models.jobs import AcceptedJob, HoldRequest, OcrRequest, SubjectOutcome
from paperlane.models.people import UploadLink, UploadLinkRequest
from paperlane.privacy import erasure, holds
from paperlane.records.record import Job, moment
from paperlane.templates import fonts


@route("POST", "/v1/subjects/application", "read")
def get_application(call: Call, body: ApplicationRequest) -> SubjectApplication:
    """Get a subject's application: people, income and findings over all of their `ocr` jobs.

    Jobs that are erased, expired, replaced, cancelled or rejected are left out. It is a POST so that the subject stays
    out of URLs.
    """
    return _summary(call, grouping.live_jobs_of_subject(call.services, call.tenant, body.subject))


@route("GET", "/v1/applications", "read")
def list_applications(call: Call, query: ApplicationQuery) -> ApplicationList:
    """List applications, the one with the newest job first.

    An application is the `ocr` jobs of one subject or, without a subject, of one upload link, or else a job alone.
    """
    if query.subject:
        return listing.find_by_subject(call.services, call.tenant, query.subject)
    return listing.list_applications(call.services, call.tenant, query.limit, query.next)


@route("GET", "/v1/applications/{job_id}", "read")
def get_application_status(call: Call, job_id: str) -> ApplicationStatus:
    """Get an application's title, state and jobs, by the id of any of those jobs."""
    return listing.status_of(call.services, _jobs(call, job_id))


@route("GET", "/v1/applications/{job_id}/summary", "read")
def get_application_summary(call: Call, job_id: str) -> SubjectApplication:
    """Get an application's people, income and findings. Each call is audited."""
    return _summary(call, _jobs(call, job_id))


@route("GET", "/v1/applications/{job_id}/summary.pdf", "read", media_type=PDF)
def get_application_pdf(call: Call, job_id: str) -> bytes:
    """Get the summary as a PDF of one page. It is made on request, and not stored."""
    from paperlane.documents.application.summary_pdf import summary_pdf

    jobs = _jobs(call, job_id)
    status = listing.status_of(call.services, jobs)
    today = moment(call.services.now()).date()
    return summary_pdf(_summary(call, jobs), status, today, fonts.font_files(call.services, call.tenant))


@route("POST", "/v1/applications/{job_id}/jobs", "submit", status=202)
def add_to_application(call: Call, job_id: str, body: OcrRequest, idempotency_key: str) -> AcceptedJob:
    """Create an `ocr` job that joins an application, without naming its subject."""
    _refuse_subject(body.subject)
    subject_hash = _subject_hash(call, job_id)
    key = f"{subject_hash}\0{idempotency_key}"  # The body does not say which application is meant.
    job = submit.submit(call.services, call.caller.tenant, call.actor, body, key, subject_hash)
    return with_uploads(call, job)


@route("POST", "/v1/applications/{job_id}/upload-links", "submit", status=201)
def create_application_link(call: Call, job_id: str, body: UploadLinkRequest) -> UploadLink:
    """Make an upload link whose documents join an application."""
    _refuse_subject(body.subject)
    return upload_links.create_link(call.services, call.caller, body, call.base_url, _subject_hash(call, job_id))


@route("DELETE", "/v1/applications/{job_id}", "admin", status=202)
def erase_application(call: Call, job_id: str) -> SubjectOutcome:
    """Erase every job of an application's subject, as `POST /v1/subjects/erase` does."""
    return erasure.erase_subject(call.services, call.tenant, _subject_hash(call, job_id), call.actor)


@route("PUT", "/v1/applications/{job_id}/hold", "admin")
def hold_application(call: Call, job_id: str, body: HoldRequest | None = None) -> SubjectOutcome:
    """Hold every job of an application's subject, later ones included."""
    reason = body.reason if body else None
    return holds.hold_subject(call.services, call.tenant, _subject_hash(call, job_id), call.actor, reason)


@route("DELETE", "/v1/applications/{job_id}/hold", "admin")
def release_application(call: Call, job_id: str) -> SubjectOutcome:
    """Lift the hold on an application's subject."""
    return holds.release_subject(call.services, call.tenant, _subject_hash(call, job_id), call.actor)


def _jobs(call: Call, job_id: str) -> list[Job]:
    return listing.jobs_of(call.services, call.job(job_id))


def _subject_hash(call: Call, job_id: str) -> str:
    return grouping.ensure_subject(call.services, _jobs(call, job_id)[0], call.actor)


def _refuse_subject(subject: str | None) -> None:
    if subject:
        raise Refused("invalid_request", "Leave out `subject`: the application has its own.")


def _summary(call: Call, jobs: Sequence[Job]) -> SubjectApplication:
    # No other route should wait for the checks to load.
    from paperlane.review.applications import application_of

    return application_of(call.services, call.tenant, jobs, call.actor)

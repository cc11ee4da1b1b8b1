"""Review and upload links"""

from __future__ import annotations

from paperlane.accounts.access import Grant, mint_link
from paperlane.api.queries import ImageQuery, OffsetQuery, PageQuery
from paperlane.api.routing import Call, route
from paperlane.applications import upload_links
from paperlane.errors import Forbidden
from paperlane.jobs import views
from paperlane.media import JPEG
from paperlane.models.base import Link
from paperlane.models.jobs import JobList, JobStatus
from paperlane.models.mail import MailStatus
from paperlane.models.people import (
    ApplicantRequest,
    ApplicantStatus,
    ApplicantView,
    DecisionList,
    ReviewMaterial,
    ReviewRequest,
    ReviewTokenRequest,
    UploadLink,
    UploadLinkRequest,
)
from paperlane.notify.applicants import mail_status
from paperlane.review import decisions, material


@route("GET", "/v1/reviews", "review")
def list_reviews(call: Call, query: PageQuery) -> JobList:
    """List the jobs that wait for a reviewer, oldest first."""
    if call.caller.only_job:
        job = call.job(call.caller.only_job)
        return JobList(jobs=[views.status(call.services, job)] if job.state == "needs_review" else [])
    waiting = {"state": "needs_review"}
    return views.list_jobs(call.services, call.tenant, waiting, query.limit, query.next, newest_first=False)


@route("GET", "/v1/jobs/{job_id}/review", "review")
def get_review(call: Call, job_id: str, query: OffsetQuery) -> ReviewMaterial:
    """Get the results and pictures of a job that waits for review, or of a completed one that is to be corrected.

    Each doubtful value has a crop, `<input>.crop-<document>-<field>.jpg`. Page images and PDFs go with the scans.
    """
    from paperlane.documents.extract.review import document_types

    job = call.job(job_id)
    found = material.list_material(call.services, job, call.actor, query.next)
    return ReviewMaterial(
        job=views.named_status(call.services, job),
        artifacts=found.artifacts,
        document_types=document_types(decisions.policy_of(call.services, job)),
        next=found.next,
    )


@route("GET", "/v1/jobs/{job_id}/inputs/{input_id}/image", "read", "review", media_type=JPEG)
def get_page_image(call: Call, job_id: str, input_id: str, query: ImageQuery) -> bytes:
    """Draw one page of an `ocr` job's input.

    Each call is audited. It answers 410 once the scans have expired.
    """
    job = call.job(job_id)
    if "read" not in call.caller.scopes:
        material.require_reviewable(job)
    return material.page_image(call.services, job, call.actor, input_id, query.page)


@route("POST", "/v1/jobs/{job_id}/review", "review", status=202)
def review_job(call: Call, job_id: str, body: ReviewRequest, idempotency_key: str | None = None) -> JobStatus:
    """Confirm, correct or reject a result.

    This leads to the job's next revision, and the earlier ones are kept. A completed job can still be corrected.
    A second reviewer gets 409. With an `Idempotency-Key`, a decision whose answer was lost can be sent again.
    """
    job = decisions.decide(call.services, call.job(job_id), call.actor, body, idempotency_key)
    return views.status(call.services, job)


@route("GET", "/v1/jobs/{job_id}/decisions", "read")
def list_decisions(call: Call, job_id: str) -> DecisionList:
    """List what reviewers decided about a job, with their corrections and reasons, oldest first."""
    return decisions.list_decisions(call.services, call.job(job_id))


@route("POST", "/v1/review-tokens", "review", status=201)
def create_review_token(call: Call, body: ReviewTokenRequest) -> Link:
    """Mint an expiring token for one of your own users. Revoking the API key ends it."""
    if call.caller.grant:
        raise Forbidden("missing_scope", "Only an API key can mint a token.")
    grant = Grant(
        format=1,
        scope="review",
        tenant=call.tenant,
        actor=f"reviewer:{body.user}",
        expires_at=int(call.services.now()) + body.expires_in_seconds,
        key_id=call.caller.key_id,
        job_id=body.job_id and call.job(body.job_id).id,
    )
    return mint_link(call.services, grant, call.base_url)


@route("POST", "/v1/upload-links", "submit", status=201)
def create_upload_link(call: Call, body: UploadLinkRequest) -> UploadLink:
    """Make a link with which an applicant can send documents, and do nothing else. Revoking the API key ends it."""
    return upload_links.create_link(call.services, call.caller, body, call.base_url)


@route("GET", "/v1/mail/{mail_id}", "submit")
def get_mail(call: Call, mail_id: str) -> MailStatus:
    """Learn what became of an upload link's mail. It is kept for 30 days."""
    return mail_status(call.services, call.tenant, mail_id)


@route("POST", "/v1/uploads", "upload", status=202)
def create_applicant_job(call: Call, body: ApplicantRequest, idempotency_key: str) -> ApplicantStatus:
    """Start an `ocr` job. It takes the token of an upload link."""
    return upload_links.send(call.services, call.caller, call.grant, body, idempotency_key)


@route("GET", "/v1/uploads", "upload")
def get_applicant_view(call: Call) -> ApplicantView:
    """Learn what this link asks for, and what it has sent."""
    return upload_links.view(call.services, call.grant)


@route("POST", "/v1/uploads/{job_id}/send-anyway", "upload")
def send_anyway(call: Call, job_id: str) -> ApplicantStatus:
    """Say that a job's unreadable pages will not be retaken. Its state becomes `received`."""
    return upload_links.send_anyway(call.services, call.grant, call.job(job_id))


@route("GET", "/v1/uploads/{job_id}", "upload")
def get_applicant_job(call: Call, job_id: str) -> ApplicantStatus:
    """Learn whether the files sent with this link could be read."""
    return upload_links.progress(call.services, call.grant, call.job(job_id))

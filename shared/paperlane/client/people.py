"""Where a person takes part: review and an applicant's upload."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from paperlane.client.files import FileLike, as_inputs, numbered
from paperlane.client.transport import Resource, request, route
from paperlane.models.base import Link
from paperlane.models.jobs import JobList, JobStatus
from paperlane.models.languages import Language
from paperlane.models.mail import MailStatus
from paperlane.models.people import (
    ApplicantRequest,
    ApplicantStatus,
    ApplicantView,
    DecisionList,
    ReviewDecision,
    ReviewMaterial,
    ReviewRequest,
    ReviewTokenRequest,
    UploadLink,
    UploadLinkRequest,
)
from paperlane.models.results import Correction

_HOUR_SECONDS = 3_600
_WEEK_SECONDS = 7 * 24 * _HOUR_SECONDS


class Reviews(Resource):
    """The `ocr` jobs that wait for a person to check their doubtful values."""

    def get(self, job_id: str) -> ReviewMaterial:
        """The results and page images of a job that waits, or is completed."""
        first, *others = self._api.pages(ReviewMaterial, route("/v1/jobs/{}/review", job_id))
        artifacts = list(first.artifacts)
        for page in others:
            artifacts += page.artifacts
        return first.model_copy(update={"artifacts": artifacts, "next": None})

    def decide(
        self,
        job_id: str,
        revision: int,
        decision: Literal["confirm", "correct", "reject"],
        corrections: Sequence[Correction | Mapping[str, Any]] = (),
        reason: str | None = None,
    ) -> JobStatus:
        """Ends a review, or corrects a completed job.

        `revision` is the one that the reviewer saw, and the job goes on to commit the next.
        """
        body = request(ReviewRequest, revision=revision, decision=decision, corrections=corrections, reason=reason)
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        return self._api.call(JobStatus, "POST", route("/v1/jobs/{}/review", job_id), body, headers=headers)

    def decisions(self, job_id: str) -> Sequence[ReviewDecision]:
        """What reviewers decided about a job, oldest first."""
        return self._api.call(DecisionList, "GET", route("/v1/jobs/{}/decisions", job_id)).decisions

    def page_image(self, job_id: str, input_id: str, page: int = 1) -> bytes:
        """A JPEG of one page, for as long as the scans are kept."""
        return self._api.send("GET", route("/v1/jobs/{}/inputs/{}/image", job_id, input_id), query={"page": page})

    def create_token(self, user: str, job_id: str | None = None, expires_in_seconds: int = _HOUR_SECONDS) -> Link:
        """A link with which one user may review one job, or else any."""
        body = request(ReviewTokenRequest, user=user, job_id=job_id, expires_in_seconds=expires_in_seconds)
        return self._api.call(Link, "POST", "/v1/review-tokens", body)

    def list(self) -> Iterator[JobStatus]:
        """The jobs that wait for a reviewer, oldest first."""
        for page in self._api.pages(JobList, "/v1/reviews"):
            yield from page.jobs


class UploadLinks(Resource):
    """Links with which an applicant sends documents.

    All but `create` and `mail_status` are the applicant's own: they need a client whose key is the link's token.
    """

    def create(
        self,
        subject: str | None = None,
        reference: str | None = None,
        redact: bool = False,
        expires_in_seconds: int = _WEEK_SECONDS,
        *,
        title: str | None = None,
        asks_for: Sequence[str] = (),
        notify: bool = False,
        email: str | None = None,
        language: Language | None = None,
    ) -> UploadLink:
        """A link whose page lists `asks_for`. Each job that it sends has the `title`. `notify` mails it to `email`."""
        members = {"subject": subject, "reference": reference, "redact": redact, "title": title, "asks_for": asks_for}
        mail = {"notify": notify, "email": email, "language": language}
        body = request(UploadLinkRequest, expires_in_seconds=expires_in_seconds, **members, **mail)
        return self._api.call(UploadLink, "POST", "/v1/upload-links", body, repeatable=not notify)

    def mail_status(self, mail_id: str) -> MailStatus:
        """What became of a link's mail."""
        return self._api.call(MailStatus, "GET", route("/v1/mail/{}", mail_id))

    def send(self, *documents: FileLike, replaces: str | None = None) -> ApplicantStatus:
        """Uploads documents as one job. `replaces` is the earlier job whose photos these retake."""
        files = numbered(documents)
        body = request(ApplicantRequest, inputs=as_inputs(files), replaces=replaces)
        headers = {"Idempotency-Key": secrets.token_hex(16)}

        def announce() -> ApplicantStatus:
            return self._api.call(ApplicantStatus, "POST", "/v1/uploads", body, headers=headers)

        accepted = announce()
        self._api.upload(files, accepted.uploads, lambda: announce().uploads)
        return accepted

    def view(self) -> ApplicantView:
        """What the link asks for, and what it has sent."""
        return self._api.call(ApplicantView, "GET", "/v1/uploads")

    def send_anyway(self, job_id: str) -> ApplicantStatus:
        """Says that a job's unreadable pages will not be retaken."""
        return self._api.call(ApplicantStatus, "POST", route("/v1/uploads/{}/send-anyway", job_id))

    def status(self, job_id: str) -> ApplicantStatus:
        return self._api.call(ApplicantStatus, "GET", route("/v1/uploads/{}", job_id))

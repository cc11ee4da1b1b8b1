"""Where a person takes part: review and an applicant's upload."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from paperlane.limits import MAX_JOB_INPUTS
from paperlane.models.applications import ApplicationSummary
from paperlane.models.base import (
    Answer,
    Failure,
    Id,
    Link,
    Listing,
    Reason,
    Reference,
    Request,
    Subject,
    Title,
    Upload,
)
from paperlane.models.jobs import Artifact, Input, JobStatus, UnreadablePage
from paperlane.models.languages import Language
from paperlane.models.placed import OMIT_EMPTY
from paperlane.models.results import Correction, OcrResult
from paperlane.models.vocabulary import ValueKind

AskedDocument = Annotated[str, StringConstraints(min_length=1, max_length=80)]
"""Short enough that a token which holds a full list of them fits in a request's header."""


class CheckedResult(OcrResult):
    """An `ocr` job's result for one input, with the checks across all of the job's inputs."""

    application: ApplicationSummary


class ReviewTokenRequest(Request):
    user: Reference = Field(description="Your own id of the reviewer, which goes into the audit trail.")
    job_id: Id | None = Field(None, description="Limits the token to one job.")
    expires_in_seconds: int = Field(3_600, ge=1, le=7 * 86_400)


class ReviewMaterial(Listing):
    """`artifacts` has each input's result, crops of its doubtful values and, until the scans expire, page images."""

    job: JobStatus
    artifacts: list[Artifact]
    document_types: dict[str, dict[str, ValueKind]] = {}
    """The types that a document may be given, each with its fields."""


class ReviewRequest(Request):
    revision: int = Field(description="The revision that the reviewer saw.")
    decision: Literal["confirm", "correct", "reject"]
    corrections: list[Correction] = Field([], max_length=1_000)
    reason: Reason | None = None


class ReviewDecision(Answer):
    reviewer: str
    at: datetime
    revision: int
    """The one that the reviewer saw."""
    decision: Literal["confirm", "correct", "reject"]
    corrections: list[Correction] = []
    reason: str | None = None


class DecisionList(Answer):
    decisions: list[ReviewDecision]


class UploadLinkRequest(Request):
    subject: Subject | None = None
    reference: Reference | None = None
    title: Title | None = Field(None, description="The title of each job that is sent. The link holds it.")
    asks_for: list[AskedDocument] = Field([], max_length=12, description="The documents to send, which the page lists.")
    redact: bool = False
    expires_in_seconds: int = Field(7 * 86_400, ge=1, le=30 * 86_400)
    notify: Annotated[bool, OMIT_EMPTY] = False
    """Whether Paperlane mails the link to `email`."""
    email: Annotated[str | None, OMIT_EMPTY, Field(max_length=254)] = None
    language: Annotated[Language | None, OMIT_EMPTY] = None
    """Of the mail and the page. Without one, the mail is in English and the page follows the browser."""


class UploadLink(Link):
    mail_id: Annotated[str | None, OMIT_EMPTY] = None
    """With `notify`. `GET /v1/mail/{mail_id}` says what became of the mail."""


class ApplicantRequest(Request):
    inputs: list[Input] = Field(min_length=1, max_length=MAX_JOB_INPUTS)
    replaces: Id | None = Field(
        None,
        description="An earlier job of this link. If each of its files is retaken or sent again, it is cancelled once "
        "this one has been read, and is erased with it.",
    )
    reuse_files: bool = Field(False, description="Ask for no upload of a file that this link has already sent.")


class ApplicantStatus(Answer):
    """All that the holder of an upload link may learn."""

    id: str
    state: Literal["uploading", "reading", "received", "retake", "refused"]
    unreadable_pages: list[UnreadablePage] = []
    error: Failure | None = None
    uploads: list[Upload] = []


class SentFile(Answer):
    id: str
    name: str | None = None
    media_type: str
    bytes: int
    sha256: str
    reusable: bool
    """The service still has it, so it can be part of another job without being uploaded again."""


class SentJob(ApplicantStatus):
    sent_at: datetime
    files: list[SentFile]


class ApplicantView(Answer):
    """What an upload link asks for, and what it has sent."""

    asks_for: list[str] = []
    language: Annotated[Language | None, OMIT_EMPTY] = None
    jobs: list[SentJob] = []
    """Oldest first, without those that were replaced, cancelled or erased."""

"""Jobs as the API takes and shows them."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from paperlane.limits import MAX_JOB_INPUTS
from paperlane.models.base import (
    Answer,
    Failure,
    Id,
    Listing,
    ProblemItem,
    Reason,
    Reference,
    Request,
    Sha256,
    Subject,
    Title,
    Upload,
)
from paperlane.models.mail import MailStatus
from paperlane.models.packets import Manifest
from paperlane.models.placed import OMIT_EMPTY
from paperlane.models.sheets import Columns, Heading

Kind = Literal["ocr", "fill", "packet"]
KINDS: tuple[Kind, ...] = get_args(Kind)
State = Literal[
    "awaiting_upload",
    "queued",
    "processing",
    "validating",
    "needs_review",
    "awaiting_signature",
    "completed",
    "failed",
    "quarantined",
    "cancelled",
    "erased",
]
RetentionClass = Literal["scan", "quarantine", "data"]
"""Which clock a stored file is on. When `data` runs out, everything goes."""
Packaging = Literal["zip", "tar.zst", "pdf"]


def _is_absent(value: object) -> bool:
    """Keeps a member that was not given out of a request's JSON, and so out of the digest that its key is bound to."""
    return value is None


class Input(Request):
    id: Id
    media_type: str = Field(pattern=r"^[a-z]+/[A-Za-z0-9.+-]{1,100}$")
    bytes: int = Field(ge=1)
    sha256: Sha256
    name: Title | None = Field(None, exclude_if=_is_absent, description="The file's name, for people to see.")


class BaseJobRequest(Request):
    subject: Subject | None = None
    reference: Reference | None = None
    title: Title | None = Field(None, exclude_if=_is_absent, description="The job's name, for people to see.")
    inputs: list[Input] = Field(min_length=1, max_length=MAX_JOB_INPUTS)


class OcrRequest(BaseJobRequest):
    """All inputs form one application, and are checked against each other."""

    kind: Literal["ocr"]
    redact: bool = False


class TemplateRef(Request):
    id: Id
    revision: int = Field(ge=1, le=999_999)


class FillRequest(BaseJobRequest):
    """The one input holds the rows, as JSON, JSON Lines, CSV or XLSX."""

    kind: Literal["fill"]
    template: TemplateRef
    name_pattern: str | None = Field(None, max_length=200)
    packaging: Packaging = Field(
        "zip", description="One archive a batch of rows, or one artifact a row. tar.zst is by far the smallest."
    )
    render_every_row: bool = False
    columns: Annotated[Columns, OMIT_EMPTY] = {}
    """The field for each of these headings, or null to leave its column out."""
    subject_column: Annotated[Heading | None, OMIT_EMPTY] = None
    """The column that holds each row's subject, by which that row alone can be held or erased."""


class PacketRequest(BaseJobRequest):
    """Each source of the manifest has the input of the same id."""

    kind: Literal["packet"]
    manifest: Manifest
    corrects: Id | None = Field(None, description="An earlier packet job, whose open signature request is voided.")


AnyRequest = OcrRequest | FillRequest | PacketRequest
JobRequest = Annotated[AnyRequest, Field(discriminator="kind")]


def _kind_of(shape: type[AnyRequest]) -> Kind:
    """The one value that its `kind` member allows."""
    kinds: tuple[Kind, ...] = get_args(shape.model_fields["kind"].annotation)
    return kinds[0]


REQUEST_OF_KIND: dict[Kind, type[AnyRequest]] = {_kind_of(shape): shape for shape in get_args(AnyRequest)}


class InputStatus(Answer):
    id: str
    media_type: str
    bytes: int
    sha256: str
    received: bool = False
    pages: int | None = None


class Progress(Answer):
    """Of the tasks known so far."""

    done: int
    total: int
    running: int = 0


class SignerStatus(Answer):
    id: str
    status: Literal["waiting", "ready", "signed", "declined"]
    """`waiting` means that an earlier signer must sign first."""
    at: datetime | None = None
    mail: Annotated[MailStatus | None, OMIT_EMPTY] = None
    """The latest mail to them."""


class UnreadablePage(Answer):
    """`message` can be shown to the applicant."""

    input: str
    page: int
    code: str
    message: str


class JobNames(Answer):
    """What people call a job and its files."""

    title: str | None = None
    files: dict[str, str] = {}
    """By input id."""


class JobStatus(Answer):
    id: str
    kind: Kind
    state: State
    reference: str | None = None
    names: JobNames | None = None
    """Given only where it is asked for, since it is content."""
    created_at: datetime
    state_since: datetime
    deadline: datetime | None = None
    """For the uploads, the review or the signatures that the job waits for."""
    workflow_version: str
    revision: int = 0
    """How many results have been committed."""
    inputs: list[InputStatus] = []
    progress: Progress | None = None
    counts: dict[str, int] = {}
    unreadable_pages: list[UnreadablePage] = []
    signers: list[SignerStatus] = []
    template: TemplateRef | None = None
    corrects: str | None = None
    corrected_by: str | None = None
    warnings: list[ProblemItem] = []
    """What the sender should know of a request that was accepted, such as a signer with no mark."""
    error: Failure | None = None
    retryable: bool = False
    """Whether a retry is allowed and could end otherwise."""
    blocked: Failure | None = None
    """What keeps workers from taking the job, such as a full disk. It goes on by itself once that is mended."""
    held: bool = False
    erasing: bool = False
    expires_at: dict[RetentionClass, datetime] = {}
    expired: list[RetentionClass] = []
    execution_url: str | None = None
    """The latest execution in the Step Functions console."""


class AcceptedJob(JobStatus):
    uploads: list[Upload] = []


class JobList(Listing):
    jobs: list[JobStatus]


class Artifact(Answer):
    name: str
    media_type: str
    bytes: int
    sha256: str
    url: str
    """Works for five minutes. List again for a fresh one."""
    expires_at: datetime | None = None
    """When the file is deleted. None if it stays until it is erased."""
    input: str | None = None
    page: int | None = None


class ArtifactList(Listing):
    revision: int
    artifacts: list[Artifact]


class HoldRequest(Request):
    reason: Reason | None = None


class HoldStatus(Answer):
    held: bool
    by_subject: bool = False
    reason: str | None = None
    already_expired: list[RetentionClass] = []
    """What had gone before the hold came."""


class SubjectRequest(Request):
    subject: Subject


class SubjectHoldRequest(SubjectRequest):
    reason: Reason | None = None


class RowErasureRef(Answer):
    """The erasure of one subject's rows from a batch. `GET /v1/jobs/{job_id}/receipts/{id}` gives its receipt."""

    job_id: str
    id: str


class SubjectOutcome(Answer):
    """The ids of the subject's jobs, by what became of them."""

    held: list[str] = []
    released: list[str] = []
    erasing: list[str] = []
    already_expired: list[str] = []
    """Jobs that had lost some content before the hold came."""
    erasing_rows: Annotated[list[RowErasureRef], OMIT_EMPTY] = []
    """For batches with a subject column, which lose the subject's rows alone."""


class SearchRequest(Request):
    query: str = Field(min_length=1, max_length=300)
    limit: int = Field(10, ge=1, le=50)
    next: Id | None = None


class SearchMatch(Answer):
    input: str
    page: int
    snippet: str


class SearchResult(Answer):
    job_id: str
    reference: str | None = None
    names: JobNames | None = None
    matches: list[SearchMatch]


class SearchResults(Listing):
    results: list[SearchResult]

"""The job record, as the table stores it: ids, digests, counts and codes, never content. Times are epoch seconds."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import chain
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from paperlane.errors import PaperlaneError
from paperlane.models.base import Failure, ProblemItem
from paperlane.models.evidence import ManifestSignature, Receipt, Removed
from paperlane.models.jobs import InputStatus, Kind, RetentionClass, State, UnreadablePage
from paperlane.models.mail import MailKind, MailStatus
from paperlane.models.retention import Retention
from paperlane.pipelines.kinds import plan_of
from paperlane.pipelines.order import Options, WorkOrder
from paperlane.pipelines.plan import Plan
from paperlane.pipelines.tasks import Task
from paperlane.records.states import ENDED

HOUR = 3_600
DAY = 24 * HOUR
DOWNLOAD_DAYS = 7
"""A link outlasts the signing deadline by this much, so that the last signer can still fetch the sealed packet."""
UPLOAD_LINK = "upload-link:"
"""Starts the actor of an applicant's link."""
MAX_STORED_PROBLEMS = 100
"""Few enough for a table item."""


def new_id(prefix: str, now: float) -> str:
    """A unique id. Ids sort by time, so lists need no other order."""
    microseconds = int(now * 1_000_000)
    return f"{prefix}_{microseconds:014x}{secrets.token_hex(6)}"


def moment(seconds: float) -> datetime:
    """A stored time as the API shows it: in UTC, to the millisecond."""
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def failure_of(error: PaperlaneError) -> Failure:
    """An error as a record or an answer holds it."""
    kept = error.problems[:MAX_STORED_PROBLEMS]
    problems = [ProblemItem(code=each.code, detail=each.detail, pointer=each.pointer) for each in kept]
    return Failure(code=error.code, message=error.message, errors=problems)


class Stored(BaseModel):
    """The base of what the table stores. Its errors never quote a value."""

    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)


class Lease(Stored):
    """One attempt's sole right to run a task, which its heartbeat renews."""

    attempt_id: str
    started_at: float
    expires_at: float


class TaskState(Stored):
    """How far the attempts at one task have come."""

    attempts: int = 0
    spent_seconds: float = 0
    """Time under a lease. Waiting in a queue and being throttled do not count."""
    lease: Lease | None = None
    winner: str | None = None
    """The attempt whose files count."""
    is_chained: bool = False
    """Whether that attempt went on to this task from an earlier one, under the same lease."""


class CommittedRevision(ManifestSignature):
    """A published result: its manifest's digest and signature, and the attempt that wrote it."""

    attempt_id: str


class OwedMail(Stored):
    """A mail that is yet to be sent to a signer. Their address is in the bucket."""

    kind: MailKind
    send_at: float
    claim: str | None = None
    """Of the try that is under way."""
    faults: int = 0
    error: Failure | None = None
    """Of the last try."""
    postponed: OwedMail | None = None
    """The mail that a code has gone ahead of."""


class OneTimeCode(Stored):
    """The code that a signer was sent last."""

    seed: str
    expires_at: float
    tries: int = 0


class SignerState(Stored):
    """One signer's link and answer."""

    id: str
    nonce: str | None
    """Part of the signer's link. Changing it revokes the link."""
    outcome: Literal["signed", "declined"] | None = None
    at: float | None = None
    decision: str | None = None
    """The id of their answer, which is in the bucket."""
    shown: str | None = None
    """The id of the document that was made for their turn, which is in the bucket."""
    document_sha256: str | None = None
    """Of that document and, once they have answered, of the one that they answered for."""
    invited: bool = False
    reminders: int = 0
    next_mail: OwedMail | None = None
    last_mail: MailStatus | None = None
    replacements: list[str] = []
    """The ids of the amendments that gave this place to someone else, which are in the bucket. The last is in force."""
    code: OneTimeCode | None = None
    codes_asked_at: list[float] = []
    wrong_codes: int = 0


class Signing(Stored):
    """A signature request. Its digest and deadline are set when there is something to sign."""

    signers: list[SignerState]
    in_order: bool
    within_days: int
    document_sha256: str = ""
    deadline: float = 0
    is_extended: bool = False
    notify: bool = False
    needs_code: bool = False


class Erasure(Stored):
    """A request to erase a job and, once that is proved, its receipt."""

    requested_at: float
    requested_by: str
    receipt: Receipt | None = None


class RowErasure(Stored):
    """A request to erase one subject's rows from a batch. It leaves the record when its receipt is issued."""

    id: str
    subject_hash: str
    requested_at: float
    requested_by: str
    revision: int = 0
    """The first that is without the rows, once it is committed."""
    row_count: int = 0


class RowState(Stored):
    """The holds and erasures of a batch whose rows have subjects. A subject is its number in the batch's index."""

    held: list[int] = []
    hold_changes: int = 0
    """Counts holds that changed before the first commit, so that a commit which has missed one loses its race."""
    erasures: list[RowErasure] = []
    kept: list[int] | None = None
    """Once the batch's deadline has passed, the subjects whose rows a hold has saved."""
    is_trimmed: bool = False
    """Whether the latest revision has those rows alone."""
    withdrawn_revisions: int = 0

    @property
    def waiting_erasures(self) -> list[RowErasure]:
        """Those that no revision has carried out yet."""
        return [each for each in self.erasures if not each.revision]

    def erasure_of(self, subject_hash: str) -> RowErasure | None:
        return next((each for each in self.erasures if each.subject_hash == subject_hash), None)


class Job(Stored):
    """The record of a job, which is the only truth about it."""

    format: Literal[1]
    id: str
    tenant: str
    kind: Kind
    state: State
    reference: str | None = None
    subject_hash: str | None = None
    content_hash: str | None = None
    created_by: str
    has_names: bool = False
    """Whether the bucket holds a title or file names for it."""
    workflow_version: str
    inputs: list[InputStatus]
    options: Options
    retention: Retention

    created_at: float
    state_since: float
    queued_at: float | None = None
    ended_at: float | None = None
    first_completed_at: float | None = None
    """Set once a completed job is corrected. Its clocks go on counting from then."""
    deadline: float | None = None
    """For the uploads, the review or the signatures."""
    check_at: float | None = None
    """When the sweeper next looks for a lost event, a dead execution or unfinished cleanup."""

    run: int = 0
    """Numbers the executions. Only the latest may steer the job."""
    faults: int = 0
    """Executions that broke down outside any task."""
    max_attempts: int
    retry_window_seconds: int
    tasks: dict[str, TaskState] = {}
    active_at: float = 0
    """When an execution last started, or a lease last changed hands."""
    turn_due_by: float = 0
    """When the backlog ahead of its next task must have drained."""

    revisions: list[CommittedRevision] = []
    kept_attempts: list[str] = []
    """Attempts whose files are published."""
    quarantined_attempts: list[str] = []
    counts: dict[str, int] = {}
    unreadable_pages: list[UnreadablePage] = []
    review: str | None = None
    """The id of the latest reviewer's decision, which is in the bucket."""
    earlier_reviews: list[str] = []
    review_key_hash: str | None = None
    """Of the latest decision and its idempotency key."""
    signing: Signing | None = None
    retakes: str | None = None
    """The earlier job of the same upload link that the applicant means to replace."""
    sent_anyway: bool = False
    """The applicant chose not to retake its unreadable pages."""
    corrected_by: str | None = None
    """The correction or retake that has taken this job's place."""
    warnings: list[ProblemItem] = []
    error: Failure | None = None
    blocked: Failure | None = None
    """Why the last worker to be offered a task could not take it."""

    on_hold: bool = False
    subject_on_hold: bool = False
    unreviewed_scans_expire_at: float | None = None
    """None for a result that has no crops to review, whose scans stay until the review's deadline."""
    expiry_announced: bool = False
    expired: dict[RetentionClass, float] = {}
    """When each class was given up. From then on no hold can save it."""
    erasure: Erasure | None = None
    rows: RowState | None = None
    cleanups_due: int = 0
    cleanups_done: int = 0
    removed: list[Removed] = []
    stored_objects: int = 0
    stored_bytes: int = 0

    version: int = 0
    recent_changes: list[str] = []
    """Tells a write that succeeded but reported failure from one that lost a race."""
    event_count: int = 0
    last_event_hash: str = ""

    def as_stored(self) -> str:
        """Its JSON, less the members that are empty, since the table charges for each kilobyte of each write."""
        fields = type(self).model_fields
        empty = {name for name, value in self if not value and value == fields[name].default}
        return self.model_dump_json(exclude=empty)

    @property
    def held(self) -> bool:
        """Whether a legal hold covers the job."""
        return self.on_hold or self.subject_on_hold

    @property
    def has_held_rows(self) -> bool:
        return self.rows is not None and bool(self.rows.held)

    @property
    def ran_out_of_attempts(self) -> bool:
        return self.error is not None and self.error.code == "retries_exhausted"

    @property
    def awaits_rewrite(self) -> bool:
        """Whether its result still has rows that have been erased or have expired."""
        if self.rows is None or not self.revisions or self.content_gone:
            return False
        has_expired_rows = self.rows.kept is not None and not self.rows.is_trimmed
        return has_expired_rows or bool(self.rows.waiting_erasures)

    @property
    def withdrawn_revisions(self) -> int:
        """How many of its earliest revisions were given up with such rows, as was its uploaded file."""
        return self.rows.withdrawn_revisions if self.rows else 0

    @property
    def content_gone(self) -> bool:
        """Whether all content has been given up, though its files may not have been deleted yet."""
        return self.erasure is not None or "data" in self.expired

    @property
    def upload_link(self) -> str | None:
        """The actor of the applicant's link that sent the job, if one did."""
        return self.created_by if self.created_by.startswith(UPLOAD_LINK) else None

    @property
    def lacks_signatures(self) -> bool:
        """Whether it has a signature request that is open, or is about to be."""
        if self.signing is None or self.state in ENDED:
            return False
        return any(signer.outcome is None for signer in self.signing.signers)

    @property
    def execution_name(self) -> str:
        return f"{self.id}-{self.run}"

    @property
    def leases(self) -> list[Lease]:
        return [task.lease for task in self.tasks.values() if task.lease]

    def lease_of(self, attempt_id: str) -> Lease | None:
        """The lease that this attempt still holds."""
        return next((lease for lease in self.leases if lease.attempt_id == attempt_id), None)

    @property
    def decision_ids(self) -> list[str]:
        """The ids of the decisions in the bucket: the reviews or the signers', in their order."""
        signers = self.signing.signers if self.signing else []
        ids = [*self.earlier_reviews, self.review, *(signer.decision for signer in signers)]
        return [each for each in ids if each]

    @property
    def plan(self) -> Plan[Any]:
        """All that differs between the kinds."""
        return plan_of(self.kind)

    @property
    def order(self) -> WorkOrder:
        """What its pipeline is told about the job."""
        return WorkOrder(
            kind=self.kind,
            inputs=self.inputs,
            options=self.options,
            counts=self.counts,
            received_on=moment(self.created_at).date(),
            revision=len(self.revisions) + 1,
            has_signers=self.signing is not None,
            expired=frozenset(self.expired),
        )

    @property
    def final_task(self) -> Task:
        return self.plan.final_task(self.order)

    def pending_tasks(self) -> dict[str, Task]:
        """The tasks that can run now, by name. There are none when only the commit is left."""
        for stage in chain(self.plan.stages(self.order), [[self.final_task]]):
            pending = {task.name: task for task in stage if not self.winner_of(task.name)}
            if pending:
                return pending
        return {}

    @property
    def lone_task(self) -> Task | None:
        """The next task, unless none is left or several are to be shared among workers."""
        pending = list(self.pending_tasks().values())
        if len(pending) == 1 or (pending and self.plan.is_small(self.order)):
            return pending[0]
        return None

    def add_counts(self, counts: Mapping[str, int]) -> None:
        for name, amount in counts.items():
            self.counts[name] = self.counts.get(name, 0) + amount

    def winner_of(self, task: str) -> str | None:
        """The attempt that finished this task, if one has."""
        return self.tasks[task].winner if task in self.tasks else None

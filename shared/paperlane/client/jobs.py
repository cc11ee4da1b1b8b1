"""The steps of a job, one call each."""

from __future__ import annotations

import io
import secrets
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import IO, Any

from pydantic import RootModel

from paperlane.client.files import FileLike, InputFile, as_inputs
from paperlane.client.transport import POLL_SHARE, Resource, Transport, problems_of, request, route
from paperlane.errors import Conflict, Gone, PaperlaneError, Refused, Transient
from paperlane.models.base import Listing
from paperlane.models.evidence import Event, EventList, Evidence, Receipt
from paperlane.models.jobs import (
    KINDS,
    REQUEST_OF_KIND,
    AcceptedJob,
    Artifact,
    ArtifactList,
    HoldRequest,
    HoldStatus,
    JobList,
    JobStatus,
    Kind,
    RowErasureRef,
    State,
)
from paperlane.verify.evidence_format import JobEvidence

ENDED: Collection[State] = ("completed", "failed", "quarantined", "cancelled", "erased")
AT_REST: Collection[State] = (*ENDED, "needs_review", "awaiting_signature")


class JobFailed(PaperlaneError):
    """The job ended without a result. `job` is its status."""

    def __init__(self, job: JobStatus) -> None:
        if job.error:
            super().__init__(job.error.code, job.error.message, problems_of(job.error.errors))
        else:
            super().__init__(job.state, f"The job is {job.state}.")
        self.job = job
        self.args = (job,)  # So that it can be pickled.


class JobUnfinished(Transient):
    """The wait ended before the job did, which goes on. `job` is its last known status."""

    def __init__(self, job: JobStatus, cause: Transient) -> None:
        super().__init__(cause.code, cause.message, cause.problems)
        self.job = job
        self.args = (job, cause)


class _Pace:
    """When to look again. Each look takes processor time, which a local stack shares with the job itself."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._state_since: dict[State, float] = {}
        self._stage_began: dict[int, tuple[float, int]] = {}

    def saw(self, job: JobStatus) -> None:
        now = time.monotonic()
        # Each state starts afresh, so the looks are finest in `validating`, which is the last.
        self.seconds = POLL_SHARE * (now - self._state_since.setdefault(job.state, now))
        if tasks := job.progress:
            # Each stage adds tasks, so their total tells the stages apart.
            stage_began, done_before = self._stage_began.setdefault(tasks.total, (now, tasks.done))
            begun = tasks.done + tasks.running - done_before
            waiting = tasks.total - tasks.done - tasks.running
            if begun > 0:  # At the rate so far, half of the time until this stage's last task begins.
                until_last_begins = (now - stage_began) * min(1, waiting / begun)
                self.seconds = max(self.seconds, until_last_begins / 2)


class _RawEvents(Listing):
    """A page of events as plain members, since their digests cover members that this version may not know."""

    events: list[dict[str, Any]]


class Jobs(Resource):
    """Jobs of every kind, from their creation to their erasure."""

    def create(
        self,
        kind: Kind,
        files: Mapping[str, FileLike],
        idempotency_key: str | None = None,
        *,
        send_names: bool = False,
        **members: Any,
    ) -> AcceptedJob:
        """Announces a job and its `files`, by input id. `members` are the rest of the request, such as `subject`."""
        if kind not in KINDS:
            raise Refused("invalid_request", f"`kind` must be one of: {', '.join(KINDS)}.")
        body = request(REQUEST_OF_KIND[kind], kind=kind, inputs=as_inputs(_opened(files), send_names), **members)
        headers = {"Idempotency-Key": idempotency_key or secrets.token_hex(16)}
        return self._api.call(AcceptedJob, "POST", "/v1/jobs", body, headers=headers)

    def upload(self, job: AcceptedJob, files: Mapping[str, FileLike]) -> None:
        """Sends the files that a job awaits. It starts once the last has arrived."""
        self._api.upload(_opened(files), job.uploads, lambda: self.renew_uploads(job.id).uploads)

    def submit(
        self, kind: Kind, files: Mapping[str, FileLike], idempotency_key: str | None = None, **members: Any
    ) -> AcceptedJob:
        """`create`, then `upload`."""
        opened = _opened(files)
        job = self.create(kind, opened, idempotency_key, **members)
        self.upload(job, opened)
        return job

    def renew_uploads(self, job_id: str) -> AcceptedJob:
        """Fresh URLs for the inputs that the job still awaits."""
        return self._api.call(AcceptedJob, "POST", route("/v1/jobs/{}/uploads", job_id))

    def get(self, job_id: str, *, names: bool = False) -> JobStatus:
        """The job's status and, with `names`, its title and file names."""
        return self._api.call(JobStatus, "GET", route("/v1/jobs/{}", job_id), query={"names": names or None})

    def wait(
        self,
        job_id: str,
        until: Collection[State] = AT_REST,
        timeout_seconds: float | None = None,
        on_status: Callable[[JobStatus], None] | None = None,
    ) -> JobStatus:
        """Waits until the job is in one of the states `until`, or has ended. By default, until it awaits a person."""
        pace = _Pace()
        job = None

        def look() -> JobStatus | None:
            nonlocal job
            job = self.get(job_id)
            pace.saw(job)
            if on_status:
                on_status(job)
            has_ended = job.state in ENDED and not job.erasing
            return job if has_ended or job.state in until else None

        try:
            return self._api.poll(look, timeout_seconds, lambda: pace.seconds)
        except Transient as error:
            if job:
                raise JobUnfinished(job, error) from None
            raise

    def cancel(self, job_id: str) -> JobStatus:
        """Cancels a job that has not ended."""
        return self._api.call(JobStatus, "POST", route("/v1/jobs/{}/cancel", job_id))

    def retry(self, job_id: str) -> JobStatus:
        """Runs a failed or quarantined job again."""
        return self._api.call(JobStatus, "POST", route("/v1/jobs/{}/retry", job_id), repeatable=False)

    def events(self, job_id: str) -> Iterator[Event]:
        """The job's audit trail, oldest first."""
        for page in self._api.pages(EventList, route("/v1/jobs/{}/events", job_id)):
            yield from page.events

    def artifacts(self, job_id: str, revision: int | None = None) -> Files:
        """The outputs of a revision: by default, the latest."""
        return Files(self._api, route("/v1/jobs/{}/artifacts", job_id), {"revision": revision})

    def sources(self, job_id: str) -> Files:
        """What the outputs were made from: `inputs/<id>`, `request` and `template/<name>`."""
        return Files(self._api, route("/v1/jobs/{}/sources", job_id), {})

    def evidence(self, job_id: str, with_manifests: bool = True) -> JobEvidence:
        """All that `paperlane verify` needs, in the bytes that were signed."""
        path = route("/v1/jobs/{}/evidence", job_id)
        raw = self._api.call(RootModel[dict[str, Any]], "GET", path).root
        told = Evidence.model_validate(raw)

        def fresh_url(index: int) -> str:
            if urls := self._api.call(Evidence, "GET", path).manifest_urls:
                return urls[index]
            raise Gone("expired", "The job's content has gone meanwhile.")

        signed = told.checkpoint.manifests[told.checkpoint.withdrawn_revisions :]
        manifests = []
        for index, url in enumerate(told.manifest_urls if with_manifests else []):
            body = io.BytesIO()
            self._api.download(url, signed[index].sha256, body, partial(fresh_url, index))
            manifests.append(body.getvalue())
        events = []
        for page in self._api.pages(_RawEvents, route("/v1/jobs/{}/events", job_id)):
            events += page.events
        return JobEvidence.from_answers(raw, events, manifests)

    def hold(self, job_id: str, reason: str | None = None) -> HoldStatus:
        """Sets a legal hold, which stops expiry and erasure."""
        return self._api.call(HoldStatus, "PUT", route("/v1/jobs/{}/hold", job_id), request(HoldRequest, reason=reason))

    def hold_status(self, job_id: str) -> HoldStatus:
        return self._api.call(HoldStatus, "GET", route("/v1/jobs/{}/hold", job_id))

    def release(self, job_id: str) -> HoldStatus:
        """Lifts the job's own legal hold."""
        return self._api.call(HoldStatus, "DELETE", route("/v1/jobs/{}/hold", job_id))

    def erase(self, job_id: str) -> JobStatus:
        """Starts the job's erasure. Reads stop at once, and `receipt` waits for the proof."""
        return self._api.call(JobStatus, "DELETE", route("/v1/jobs/{}", job_id))

    def receipt(self, job_id: str, timeout_seconds: float | None = None) -> Receipt:
        """The signed receipt of an erasure. It waits for one that is under way."""
        self._api.poll(lambda: None if self.get(job_id).erasing else True, timeout_seconds)
        return self._api.call(Receipt, "GET", route("/v1/jobs/{}/receipt", job_id))

    def row_receipt(self, erasure: RowErasureRef, timeout_seconds: float | None = None) -> Receipt:
        """The signed receipt for a subject's rows in a batch. It waits until they have gone."""

        def issued() -> Receipt | None:
            try:
                return self._api.call(Receipt, "GET", route("/v1/jobs/{}/receipts/{}", erasure.job_id, erasure.id))
            except Conflict:
                return None

        return self._api.poll(issued, timeout_seconds)

    def list(
        self,
        *,
        state: State | None = None,
        kind: Kind | None = None,
        subject: str | None = None,
        reference: str | None = None,
        names: bool = False,
    ) -> Iterator[JobStatus]:
        """The jobs that match every filter given, newest first. With `names`, each has its title and file names."""
        filters = {"state": state, "kind": kind, "subject": subject, "reference": reference}
        for page in self._api.pages(JobList, "/v1/jobs", names=names or None, **filters):
            yield from page.jobs


class Files(Mapping[str, Artifact]):
    """A job's files by name. Each download is checked against its digest, and an expired URL is renewed."""

    def __init__(self, api: Transport, path: str, query: dict[str, Any]) -> None:
        self._api = api
        self._path = path
        self._query = query
        self.revision, self._listed = self._list()

    def __getitem__(self, name: str) -> Artifact:
        return self._listed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def read(self, name: str) -> bytes:
        """The whole file, in memory."""
        body = io.BytesIO()
        self.download(name, body)
        return body.getvalue()

    def download(self, name: str, into: IO[bytes]) -> None:
        """Writes the file to `into`, which must be seekable. After an error, what that holds is not to be used."""

        def listed() -> Artifact:
            if name not in self._listed:
                raise Gone("expired", "The job has no such file, or it has expired.")
            return self._listed[name]

        def fresh_url() -> str:
            _, self._listed = self._list()
            return listed().url

        self._api.download(listed().url, listed().sha256, into, fresh_url)

    def sources(self) -> Files:
        """The sources of the same job."""
        return Files(self._api, self._path.removesuffix("/artifacts") + "/sources", {})

    def _list(self) -> tuple[int, dict[str, Artifact]]:
        pages = list(self._api.pages(ArtifactList, self._path, **self._query))
        if "revision" in self._query:  # A later listing must not move on to a newer one.
            self._query["revision"] = pages[0].revision
        return pages[0].revision, {each.name: each for page in pages for each in page.artifacts}


def _opened(files: Mapping[str, FileLike]) -> dict[str, InputFile]:
    return {id_: InputFile.of(file) for id_, file in files.items()}

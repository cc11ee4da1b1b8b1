"""Does what a queue's message asks: lease a task, do it, record the outcome, and only then tell the state machine.

A worker that has a job to itself chains tasks: it goes straight on to the next, under the same lease.
"""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from pydantic import BaseModel

from paperlane.errors import CheckFailed, NotFound, PaperlaneError, Refused, Throttled, Transient
from paperlane.jobs import turns
from paperlane.jobs.attempt import Attempt
from paperlane.jobs.facilities import WorkerFacilities
from paperlane.jobs.steps import Run, next_step
from paperlane.jobs.workspace import DiskFull, open_workspace
from paperlane.pipelines.context import Context
from paperlane.pipelines.kinds import run_task
from paperlane.records import bucket_keys, leases, store
from paperlane.records.change import Change
from paperlane.records.record import Job
from paperlane.records.states import RUNNING
from paperlane.service.services import Services
from paperlane.service.telemetry import emit, log_error, logger

if TYPE_CHECKING:
    from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

ACTOR = "system:worker"
HEARTBEATS_A_LEASE = 3
"""So that one lost heartbeat does not lose the lease."""
MAX_CHAIN_SECONDS = 30
"""No task is started after this, so that each has nearly all of the function's time, and a fault costs little."""
_SIZE_BANDS = {"under_1mb": 1 << 20, "under_10mb": 10 << 20}
"""Each band of the metrics, with the size of inputs that it stays under."""


class TaskMessage(BaseModel):
    """What the state machine puts on a queue."""

    job: Run
    task: str | None = None
    """One of several that run at once. Without it, the worker does all that it can do alone."""
    token: str


def handle_task(services: Services, record: SQSRecord) -> None:
    """Does the work that a message asks for, if it is still due, and answers the message's task token."""
    message = TaskMessage.model_validate_json(record.body)
    logger.append_keys(job_id=message.job.job_id, task=message.task)
    is_alone = message.task is None
    error: PaperlaneError | None = None
    try:
        job = store.get(services, message.job.tenant, message.job.job_id)
        queue = services.queue(job.plan.queue)
        sent_at = int(record.attributes.sent_timestamp) / 1000
        emit({"QueueWait": (time.time() - sent_at) * 1000}, kind=job.kind)

        def keep_message() -> None:
            # If this worker dies, the message comes back just after its lease runs out.
            with suppress(Transient):
                queue.hide_for(record.receipt_handle, services.settings.lease_seconds + 1)

        task = message.task or _first_task(job, message.job.run)
        try:
            if task:
                keep_message()
                turns.note_taken(services, job, sent_at)
                job, error = _attempt(services, job, task, is_alone, keep_message)
        except DiskFull as cause:
            error = cause
            job = store.change(services, job, ACTOR, partial(leases.block, cause=cause))
    except NotFound:
        services.executions.task_failed(message.token, "JobStopped", "job_not_found")
        return
    except Transient as fault:
        # The record could not be read or written. Whatever it holds by the next try is the truth.
        services.executions.task_failed(message.token, "Wait", fault.code)
        return
    if job.state not in RUNNING:
        services.executions.task_failed(message.token, "JobStopped", job.error.code if job.error else job.state)
    elif task not in job.pending_tasks():
        services.executions.task_succeeded(message.token, next_step(job, message.job.run) if is_alone else None)
    elif error is None or isinstance(error, Throttled):
        services.executions.task_failed(message.token, "Wait", error.code if error else "leased")
    else:
        services.executions.task_failed(message.token, "Fault", error.code)


def _first_task(job: Job, run: int) -> str | None:
    """Where a worker that has the job to itself starts. None if there is nothing for it to do."""
    task = job.lone_task if job.state in RUNNING and job.run == run else None
    return task.name if task else None


def _attempt(
    services: Services, job: Job, task: str, is_alone: bool, keep_message: Callable[[], None]
) -> tuple[Job, PaperlaneError | None]:
    """Makes one attempt, if the lease can be had. Returns the record afterwards, and what went wrong."""
    attempt_id = secrets.token_hex(8)
    with open_workspace() as workspace:
        job = store.change(services, job, ACTOR, lambda change: leases.acquire(change, task, attempt_id))
        if not job.lease_of(attempt_id):
            return job, None
        attempt = Attempt(services, job, job.pending_tasks()[task], attempt_id, workspace)
        with _heartbeat(attempt, keep_message):
            error = _run(attempt, job.tasks[task].attempts, may_chain=is_alone and len(job.leases) == 1)
        if not is_alone:  # The other workers have changed the record, so a write from this copy would be wasted.
            job = store.get(services, job.tenant, job.id)

        def record_outcome(change: Change) -> None:
            if error is None:
                leases.complete(change, task, attempt_id, attempt.counts, attempt.chained)
            else:
                leases.give_up(change, task, attempt_id, error)

        job = store.change(services, job, ACTOR, record_outcome)
    if attempt.task.is_final or isinstance(error, CheckFailed):
        emit({"ValidationFailureRate": isinstance(error, CheckFailed)})
    if job.winner_of(task) != attempt_id and attempt_id not in job.kept_attempts + job.quarantined_attempts:
        with suppress(Transient):  # The purge step and the sweeper do the same.
            services.bucket.delete_prefix(bucket_keys.working_files(job, attempt_id))
            services.bucket.delete_prefix(bucket_keys.outputs(job, attempt_id))
    return job, error


def _run(attempt: Attempt, number: int, may_chain: bool) -> PaperlaneError | None:
    """Does the leased task and any that are chained to it. If one fails, none of them counts."""
    stop_at = time.monotonic() + MAX_CHAIN_SECONDS
    try:
        _run_task(attempt, number)
        while may_chain and not attempt.abandoned and time.monotonic() < stop_at and (task := attempt.job.lone_task):
            attempt.go_on_to(task)
            _run_task(attempt, number)
        if not attempt.task.is_final:
            attempt.hand_over()
    except Refused as error:
        return error
    except Exception as error:
        log_error("An attempt failed", error)
        return error if isinstance(error, PaperlaneError) else Transient("internal_error", "The worker failed.")
    return None


def _run_task(attempt: Attempt, number: int) -> None:
    logger.append_keys(task=attempt.task.name)
    context = Context(attempt.job.order, attempt.task, attempt, WorkerFacilities(attempt))
    with _measured(attempt, number):
        if proposal := run_task(context):
            attempt.propose(proposal)
    attempt.finish_task(context.counts)


@contextmanager
def _heartbeat(attempt: Attempt, keep_message: Callable[[], None]) -> Iterator[None]:
    """Renews the lease from another thread, and marks the attempt abandoned once the job no longer wants it."""
    services = attempt.services
    task = attempt.task.name
    done = threading.Event()

    def renew(change: Change) -> None:
        leases.renew(change, task, attempt.id)
        if attempt.task.is_final and change.job.lease_of(attempt.id):
            leases.start_validating(change)

    def beat() -> None:
        while not done.wait(services.settings.lease_seconds / HEARTBEATS_A_LEASE):
            with suppress(PaperlaneError):
                job = store.get(services, attempt.job.tenant, attempt.job.id)
                job = store.change(services, job, ACTOR, renew)
                attempt.abandoned = job.state not in RUNNING or not job.lease_of(attempt.id)
                keep_message()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def _measured(attempt: Attempt, number: int) -> Iterator[None]:
    """Reports one task's time and size, in metrics and in one line of the log. `number` is the attempt's."""
    job = attempt.job
    stage = attempt.task.stage
    stored_before = attempt.stored_count
    started = time.perf_counter()
    cpu_started = time.process_time()
    try:
        yield
    finally:
        duration_ms = (time.perf_counter() - started) * 1000
        cpu_ms = (time.process_time() - cpu_started) * 1000
        size = sum(each.bytes for each in job.inputs)
        band = next((name for name, limit in _SIZE_BANDS.items() if size < limit), "over_10mb")
        emit({"StageDuration": duration_ms}, kind=job.kind, stage=stage, size=band)
        emit({"CpuTime": cpu_ms, "Attempts": 1, "RetryRate": number > 1}, kind=job.kind)
        facts = {"kind": job.kind, "stage": stage, "size": band, "attempt": number, "source_count": len(job.inputs)}
        facts["output_count"] = attempt.stored_count - stored_before
        logger.info("An attempt ended", extra=facts | {"duration_ms": round(duration_ms), "cpu_ms": round(cpu_ms)})

"""What the sweeper does for one job: notice what was lost, enforce deadlines, and clean up."""

from __future__ import annotations

from paperlane.jobs import turns
from paperlane.models.base import Failure
from paperlane.privacy import purge
from paperlane.records import bucket_keys, leases, mirror, retention, store
from paperlane.records.change import Change
from paperlane.records.record import Job
from paperlane.records.states import IN_FLIGHT, RUNNING
from paperlane.service.services import Services
from paperlane.service.telemetry import emit, logger

ACTOR = "system:sweeper"
MAX_CHECK_INTERVAL_SECONDS = 300
MAX_UPLOAD_CHECK_INTERVAL_SECONDS = 3_600
"""Most jobs that wait this long for their uploads have been abandoned."""
CHECK_AFTER_SHARE_OF_WAIT = 0.25
"""Looks at a quiet job grow rarer as it waits."""
IDLE_LEASES = 4
"""How many lease periods a running job may go without a worker before its message counts as lost."""

_MISSED_DEADLINES = {
    "awaiting_upload": Failure(code="upload_expired", message="The uploads did not arrive in time. Create a new job."),
    "needs_review": Failure(code="review_expired", message="Nobody reviewed the result before its deadline."),
    "awaiting_signature": Failure(code="signature_expired", message="Not everyone signed before the deadline."),
}


def visit(services: Services, job: Job) -> None:
    """Does all that is due for one job."""
    _report_lateness(job, services.now())
    job = store.change(services, job, ACTOR, enforce_deadlines)
    backlog = services.queue(job.plan.queue).backlog() if job.state in RUNNING else 0
    if job.state == "awaiting_upload":
        _resend_upload_events(services, job)
    elif job.state in RUNNING:
        job = _restart_if_stuck(services, job, backlog)
    if job.state in IN_FLIGHT:
        store.change(services, job, ACTOR, lambda change: _check_again_later(change, backlog))
        return
    if job.check_at is not None:
        job = purge.clean_up(services, job, ACTOR)
    audit_expires_at = retention.audit_expires_at(job)
    if audit_expires_at is not None and audit_expires_at <= services.now() and job.cleanups_done == job.cleanups_due:
        mirror.delete(services, job)
        store.forget(services, job)


def enforce_deadlines(change: Change) -> None:
    """Fails a job that has waited too long, and announces or carries out each expiry that is due."""
    job = change.job
    if job.deadline is not None and job.deadline <= change.now:
        job.ended_at = job.deadline
        change.fail(_MISSED_DEADLINES[job.state])
    notice_at = retention.notice_at(job)
    if notice_at is not None and notice_at <= change.now:
        job.expiry_announced = True
        change.audit("expiring")
        change.announce("expiring", expires_at=retention.expires_at(job, "data"))
    change.expire_overdue()
    change.rewrite_if_due()


def _report_lateness(job: Job, now: float) -> None:
    if job.state in IN_FLIGHT:
        emit({"TimeInState": now - job.state_since}, state=job.state)
    if age := retention.deletion_age(job, now):
        emit({"DeletionAge": age, "OverdueBytes": retention.overdue_bytes(job, now)})


def _resend_upload_events(services: Services, job: Job) -> None:
    for each in services.bucket.objects(bucket_keys.prefix(job, "uploads")):
        services.functions.announce_upload(each.key)


def _restart_if_stuck(services: Services, job: Job, backlog: int) -> Job:
    reason = _why_stuck(services, job, backlog)
    if reason is None:
        return job
    seen = job

    def restart(change: Change) -> None:
        # Any progress since the look shows that the job is alive.
        if change.job.version == seen.version:
            leases.reclaim_dead(change)
            if change.job.state in RUNNING:
                change.next_run()
                change.audit("restarted", reason=reason, run=change.job.run)

    job = store.change(services, job, ACTOR, restart)
    if job.run > seen.run:
        services.executions.stop(seen.execution_name)
        emit({"Restarts": 1})
        # The backlog counts every tenant's jobs, so it is for the operator and stays out of the job's events.
        logger.info("A job was restarted", extra={"job_id": job.id, "reason": reason, "backlog": backlog})
    return job


def _why_stuck(services: Services, job: Job, backlog: int) -> str | None:
    now = services.now()
    patience = services.settings.lease_seconds
    if any(lease.expires_at <= now for lease in job.leases):
        return "lease_expired"
    if not services.executions.is_running(job.execution_name):
        return "execution_ended"
    is_idle = not job.leases and now - job.active_at > IDLE_LEASES * patience
    return "message_lost" if is_idle and _has_missed_its_turn(services, job, backlog) else None


def _has_missed_its_turn(services: Services, job: Job, backlog: int) -> bool:
    """A job that is merely queued has a backlog ahead of it, and no later job has been served."""
    patience = services.settings.lease_seconds
    if not backlog or services.now() > _turn_due_by(job, backlog, patience):
        return True
    return turns.is_overtaken(services, job, IDLE_LEASES * patience)


def _turn_due_by(job: Job, backlog: int, patience: float) -> float:
    """When a worker must have reached the job, even if its tenant has no later job to show that.

    It allows a lease for each message of the longest backlog seen, since under steady load a queue is never empty.
    """
    return max(job.turn_due_by, job.active_at + (IDLE_LEASES + backlog) * patience)


def _check_again_later(change: Change, backlog: int) -> None:
    job = change.job
    if job.state in IN_FLIGHT:
        job.turn_due_by = _turn_due_by(job, backlog, change.patience_seconds)
        waited = change.now - max(job.active_at, job.created_at)
        interval = max(waited * CHECK_AFTER_SHARE_OF_WAIT, change.patience_seconds)
        longest = MAX_UPLOAD_CHECK_INTERVAL_SECONDS if job.state == "awaiting_upload" else MAX_CHECK_INTERVAL_SECONDS
        job.check_at = change.now + min(interval, longest)

"""How far workers have got in a queue, which tells a job whose message is lost from one that is still waiting.

It is kept for each tenant, because SQS is fair between tenants and keeps a rough order only within each.
"""

from __future__ import annotations

from contextlib import suppress

from paperlane.aws.table import Key, Put
from paperlane.errors import Transient
from paperlane.records.record import Job
from paperlane.service.services import Services

MIN_NOTED_WAIT_SECONDS = 1
"""A queue that keeps up is soon seen empty, which says as much and costs no write."""


def note_taken(services: Services, job: Job, sent_at: float) -> None:
    """Notes that a worker has reached this job's message."""
    waited = services.now() - sent_at
    if waited >= MIN_NOTED_WAIT_SECONDS:
        with suppress(Transient):  # The next message says the same.
            services.table.write(Put(_key(job), {"format": 1, "sent_at": int(sent_at), "waited": int(waited)}))


def is_overtaken(services: Services, job: Job, margin_seconds: float) -> bool:
    """Whether the message that workers reached last was sent well after this job's."""
    last = services.table.get(_key(job))
    if last is None:
        return False
    # SQS promises no order, so the longer that messages wait, the further out of turn they may be.
    tolerance: float = max(margin_seconds, last["waited"])
    sent_later_by: float = last["sent_at"] - job.active_at
    return sent_later_by > tolerance


def _key(job: Job) -> Key:
    return Key(f"TURN#{job.tenant}", job.plan.queue)

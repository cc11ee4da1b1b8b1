"""Applications as a tenant lists them: whose they are, and which jobs they are made of."""

from datetime import datetime
from typing import Literal

from paperlane.models.base import Answer, Listing
from paperlane.models.jobs import JobStatus

ApplicationState = Literal["reading", "needs_review", "ready", "awaiting_upload", "not_read"]
"""`not_read`: each of its jobs failed, was rejected or was cancelled."""


class ApplicationEntry(Answer):
    id: str
    """That of its oldest job. The id of any of its jobs leads to it."""
    title: str | None = None
    """The first title among its jobs or, with none, the names that its documents show."""
    reference: str | None = None
    state: ApplicationState
    findings_to_review: list[str] = []
    """The codes of the findings that need review when its jobs are taken together. For one job, `state` tells."""
    files: int
    """How many have been read."""
    updated_at: datetime
    """When its newest job was created."""
    held: bool = False
    """Whether its subject is under a legal hold."""


class ApplicationStatus(ApplicationEntry):
    jobs: list[JobStatus]
    """Oldest first, with their names."""


class ApplicationList(Listing):
    applications: list[ApplicationEntry]

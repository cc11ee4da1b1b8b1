"""A tenant's figures."""

from datetime import date

from paperlane.models.base import Answer


class Durations(Answer):
    """A summary of waits. The median and the 95th percentile are estimates, within a fifth of the true value."""

    count: int
    mean_seconds: float
    median_seconds: float
    p95_seconds: float


class DayStats(Answer):
    day: date
    """In UTC."""
    jobs: dict[str, int]
    """Those accepted, by kind."""
    pages: int
    """Of the results that were committed."""
    rows: int
    """The forms that were filled."""


class Stats(Answer):
    """A rate or duration is None where there was nothing to measure."""

    days: list[DayStats]
    """Oldest first, up to today."""
    time_to_result: Durations | None
    """From a job's last upload to its first checked result."""
    time_to_sign: Durations | None
    """From a packet being ready to its last signature."""
    review_rate: float | None
    """The share of the results that could go to review and did."""
    retry_rate: float | None
    """The share of the finished tasks that took more than one attempt."""
    stored_bytes: int
    overdue_bytes: int
    """Still stored ten minutes after their deadline or their erasure. It should be 0."""

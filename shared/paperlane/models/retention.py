"""How long a tenant's content is kept."""

from pydantic import Field

from paperlane.models.base import Request

_CENTURY_DAYS = 36_500
_USUAL_REVIEW_SCAN_HOURS = 72
"""Long enough for a job that arrives on a Friday to be reviewed on the Monday."""


class Retention(Request):
    """Periods count from the job's end. A job keeps the ones that applied when it was accepted."""

    scan_hours: float = Field(24, ge=0, le=_CENTURY_DAYS * 24)
    """Everything that shows an `ocr` job's scan. It never outlasts `data_days`."""
    data_days: float = Field(90, ge=0, le=_CENTURY_DAYS)
    packet_days: float | None = Field(None, ge=0, le=_CENTURY_DAYS)
    """A sealed packet. None keeps it until it is erased."""
    quarantine_days: float = Field(30, ge=0, le=_CENTURY_DAYS)
    audit_days: float = Field(365, ge=1, le=_CENTURY_DAYS)
    """Counts from when the job's content went."""
    review_days: float = Field(14, gt=0, le=365)
    """How long a job waits for a reviewer."""
    # Left out unless it is set, because a client refuses a policy with a member that it does not know.
    review_scan_hours: float | None = Field(None, ge=0, le=_CENTURY_DAYS * 24, exclude_if=lambda hours: hours is None)
    """How long a job that waits for a reviewer keeps its scans. By default 72, or `scan_hours` if that is longer."""
    notice_days: float = Field(7, ge=0, le=365)
    """How long before a result expires the `job.expiring` event is sent."""

    @property
    def unreviewed_scan_hours(self) -> float:
        """`review_scan_hours`, with its default worked out."""
        if self.review_scan_hours is None:
            return max(_USUAL_REVIEW_SCAN_HOURS, self.scan_hours)
        return self.review_scan_hours

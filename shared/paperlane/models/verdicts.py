"""What a check found, as a manifest records it."""

from paperlane.models.base import Answer


class Verdict(Answer):
    """One check of one file."""

    check: str
    passed: bool
    measured: dict[str, int]
    """What the check counted, on which `passed` rests."""

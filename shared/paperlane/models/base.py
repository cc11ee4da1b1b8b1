"""What the API's shapes have in common."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]
Subject = Annotated[str, StringConstraints(min_length=1, max_length=200)]
"""The person whom documents are about. Only a keyed hash of it is stored."""
Reference = Annotated[str, StringConstraints(pattern=r"^[ -~]{1,128}$")]
"""One of the caller's own ids. It is stored as it is, so it must be opaque, never personal."""
Title = Annotated[str, StringConstraints(min_length=1, max_length=255)]
"""What people call a job or a file. It is content: it is kept in the bucket, and erased with its job."""
Reason = Annotated[str, StringConstraints(max_length=2_000)]


class Request(BaseModel):
    """A misspelt member is refused, so that it cannot silently do nothing."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, defer_build=True)


class FrozenRequest(Request):
    model_config = ConfigDict(frozen=True)


class Answer(BaseModel):
    """Unknown members are ignored, so that an older client can read a newer service."""

    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)


class Listing(Answer):
    next: str | None = None
    """Send this back as `next` for the following page."""


class ProblemItem(Answer):
    code: str
    detail: str
    pointer: str = ""


class ProblemDetails(Answer):
    """RFC 9457."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: list[ProblemItem] = []


class Failure(Answer):
    """Why a job or a template revision failed. It never quotes content."""

    code: str
    message: str
    errors: list[ProblemItem] = []


class Upload(Answer):
    """Send the file's bytes to `url` with exactly these headers."""

    input: str
    method: str = "PUT"
    url: str
    headers: dict[str, str]


class Link(Answer):
    """`token` works as a bearer token. `url` opens the page, and keeps the token in its fragment."""

    token: str
    url: str
    expires_at: datetime


def is_unset(value: object) -> bool:
    """Such a member is left out, because a client refuses a policy with a member that it does not know."""
    return not value

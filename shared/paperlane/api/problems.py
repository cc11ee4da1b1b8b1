"""Errors as RFC 9457 problem details. They never echo a submitted value."""

from __future__ import annotations

from typing import Any

from aws_lambda_powertools.event_handler import Response
from pydantic import ValidationError

from paperlane.errors import Malformed, OverLimit, PaperlaneError, Problem, Refused
from paperlane.models.base import ProblemDetails
from paperlane.models.jobs import KINDS
from paperlane.records.record import failure_of
from paperlane.service.telemetry import emit, log_error

_PLAIN_MESSAGES = {"union_tag_invalid": "`kind` must be one of: " + ", ".join(KINDS)}


def render(error: Exception) -> Response[Any]:
    """The answer for any exception. One that is not ours says only that something went wrong."""
    known = error if isinstance(error, PaperlaneError) else PaperlaneError("internal_error", "Something went wrong.")
    if known.status >= 500:
        log_error("A request failed", error)
        emit({"ApiErrors": 1})
    headers = {}
    if known.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif known.status in (429, 503):
        headers["Retry-After"] = str(known.retry_after_seconds if isinstance(known, OverLimit) else 1)
    details = ProblemDetails(
        type=f"urn:paperlane:problem:{known.code}",
        title=known.code.replace("_", " ").capitalize(),
        status=known.status,
        code=known.code,
        detail=known.message,
        errors=failure_of(known).errors,
    )
    return Response(known.status, "application/problem+json", details.model_dump_json(), headers)


def invalid_request(error: ValidationError) -> Refused:
    """Our error for a request that pydantic refused, with a JSON pointer to each fault."""
    faults = error.errors(include_input=False, include_url=False)
    if faults[0]["type"] == "json_invalid":
        return Malformed("invalid_json", f"The body must be JSON. {faults[0]['msg']}.")
    problems = []
    for fault in faults:
        detail = _PLAIN_MESSAGES.get(fault["type"], fault["msg"])
        problems.append(Problem(fault["type"], detail, _pointer(fault["loc"])))
    return Refused("invalid_request", f"{problems[0].pointer or 'The request'}: {problems[0].detail}.", problems)


def _pointer(location: tuple[int | str, ...]) -> str:
    # pydantic starts a job request's locations with its kind, which is not a member.
    steps = location[1:] if location and location[0] in KINDS else location
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)

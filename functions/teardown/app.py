"""Stops every execution when the stack is being deleted."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from paperlane.service.services import Services
    from paperlane.service.teardown import ResourceRequest, answer_request
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> None:
    answer_request(Services.from_environment(), ResourceRequest.model_validate(event))

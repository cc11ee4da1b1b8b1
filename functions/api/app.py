"""The HTTP API and the console."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from paperlane.api.app import answer
    from paperlane.service.services import Services
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return answer(Services.from_environment(), event, context)

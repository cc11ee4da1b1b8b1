"""Does whatever has fallen due."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from paperlane.jobs.sweeper import SweepRequest, sweep
    from paperlane.service.services import Services
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> dict[str, int]:
    return sweep(Services.from_environment(), SweepRequest.model_validate(event))

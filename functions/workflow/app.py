"""The state machine's own steps."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from paperlane.jobs.steps import StepRequest, run_step
    from paperlane.service.services import Services
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return run_step(Services.from_environment(), StepRequest.model_validate(event))

"""Checks each upload that S3 announces."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from aws_lambda_powertools.utilities.data_classes import S3Event

    from paperlane.jobs.uploads import receive_upload
    from paperlane.service.services import Services
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> None:
    # S3's set-up test event has no records.
    for record in S3Event({"Records": [], **event}).records:
        receive_upload(Services.from_environment(), record.s3.get_object.key)

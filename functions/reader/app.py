"""Reads the words of one page's picture, for the functions that lack the OCR layer."""

from typing import Any

from paperlane.service.cold_start import cold_start

with cold_start():
    from paperlane.service.reader import read_picture
    from paperlane.service.telemetry import lambda_handler


@lambda_handler
def handler(event: dict[str, Any], context: Any) -> Any:
    return read_picture(event)

"""Runs the tasks of `fill` and `packet` jobs."""

from paperlane.service.cold_start import cold_start

with cold_start():
    # Before pydantic, or it would load a model of every AWS event.
    import aws_lambda_powertools.utilities.batch  # noqa: F401

    from paperlane.jobs.worker import handle_task
    from paperlane.service.telemetry import queue_handler

handler = queue_handler(handle_task)

"""Shortens a function's cold start, most of which is spent on imports."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cold_start() -> Iterator[None]:
    """Pauses the garbage collector. Imports make little garbage, and looking for it takes a tenth of their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # What was imported lives as long as the process, so later collections can skip it.
        gc.enable()

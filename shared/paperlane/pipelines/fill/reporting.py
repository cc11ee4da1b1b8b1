"""Accounts for every row, and writes what a person reads about a batch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from paperlane.documents.forms.rows.mending import bad_rows_workbook
from paperlane.documents.tables.grid import TableRow
from paperlane.errors import CheckFailed
from paperlane.models.evidence import StoredArtifact
from paperlane.models.forms import OutputRecord
from paperlane.models.sheets import BAD_ROWS
from paperlane.models.templates import FillReport
from paperlane.pipelines.context import Context

REPORT = "report.json"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def store_report(
    context: Context, report: FillReport, outputs: Sequence[OutputRecord], bad_rows: Mapping[int, TableRow]
) -> list[StoredArtifact]:
    """Raises CheckFailed unless each row was filled, reported or erased."""
    shipped = [record.row for record in outputs if record.verdict == "passed"]
    reported = {error.row for error in report.errors}
    if sorted([*shipped, *reported, *report.erased_rows]) != list(range(1, report.rows + 1)):
        raise CheckFailed("rows_unaccounted", "Not every row was either filled or reported.")
    stored = [context.store(REPORT, report.model_dump_json().encode(), "application/json")]
    if bad_rows:
        # It is a source for the next job. Among the outputs, a client would take it for an archive of forms.
        stored.append(context.store(BAD_ROWS, bad_rows_workbook(bad_rows, report.errors), XLSX, role="source"))
    return stored

"""Writes a batch's result again without some of its rows. The other forms are copied, so their bytes stay the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from paperlane.models.evidence import CommitManifest, StoredArtifact
from paperlane.models.forms import OutputRecord
from paperlane.models.sheets import BAD_ROWS
from paperlane.models.templates import FillReport
from paperlane.pipelines.context import Context, Proposal
from paperlane.pipelines.fill.archives import first_row_of, repack
from paperlane.pipelines.fill.batch import Batch
from paperlane.pipelines.fill.plan import KEPT_ROWS, FillOptions
from paperlane.pipelines.fill.reporting import REPORT, store_report


def erase_rows(context: Context) -> Proposal:
    """The uploaded file is not kept: a workbook may tell of a person in a comment or on a hidden sheet too."""
    previous = context.storage.previous_revision()
    erased = context.storage.unwanted_rows()
    files = {each.name: each for each in previous.artifacts}
    outputs = [record for record in previous.outputs if record.row not in erased]
    rows = Batch.model_validate_json(context.storage.read(files[KEPT_ROWS])).without(erased)
    report = FillReport.model_validate_json(context.storage.read(files[REPORT]))
    report.errors = [error for error in report.errors if error.row not in erased]
    report.erased_rows = sorted({*report.erased_rows, *erased})
    verdicts = Counter(record.verdict for record in outputs)
    report.filled = verdicts["passed"]

    artifacts = list(_forms(context, previous, erased))
    artifacts += store_report(context, report, outputs, rows.table_rows(report.errors))
    artifacts += [each for each in files.values() if each.role == "source" and each.name not in (KEPT_ROWS, BAD_ROWS)]
    artifacts.append(context.store(KEPT_ROWS, rows.model_dump_json().encode(), "application/json", role="source"))
    names = {record.name for record in outputs}
    counts = {
        "rows": report.rows,
        "filled": report.filled,
        "rejected": len(rows.rows) - len(outputs),
        "quarantined": verdicts["quarantined"],
        "erased": len(report.erased_rows),
    }
    details = {
        "outputs": outputs,
        "quarantined": [each for each in previous.quarantined if each.name in names],
        "template": previous.template,
        "checks": previous.checks | {"read_back": len(outputs), "rendered": sum(each.rendered for each in outputs)},
        "counts": {name: count for name, count in counts.items() if count},
    }
    return Proposal("completed", artifacts, details)


def _forms(context: Context, previous: CommitManifest, erased: Collection[int]) -> Iterator[StoredArtifact]:
    """The files that carry the forms. Only an archive that loses some of its forms is written again."""
    shipped = [record for record in previous.outputs if record.verdict == "passed"]
    carriers = [each for each in previous.artifacts if each.role == "output" and each.name != REPORT]
    packaging = FillOptions.of(context.order).packaging
    if packaging == "pdf":
        kept_names = {record.name for record in shipped if record.row not in erased}
        yield from (each for each in carriers if each.name in kept_names)
        return
    for archive, records in _contents(carriers, shipped):
        kept = [record for record in records if record.row not in erased]
        if len(kept) == len(records):
            yield archive
        elif kept:
            yield repack(context, archive, kept, packaging)


def _contents(
    archives: list[StoredArtifact], shipped: list[OutputRecord]
) -> Iterator[tuple[StoredArtifact, list[OutputRecord]]]:
    """Each archive has the rows from its own first one to the next archive's. Both lists are in that order."""
    starts = [first_row_of(archive) for archive in archives]
    for index, archive in enumerate(archives):
        end = starts[index + 1] if index + 1 < len(starts) else shipped[-1].row + 1
        yield archive, [record for record in shipped if starts[index] <= record.row < end]

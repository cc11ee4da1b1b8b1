"""`paperlane fill`: one form for each good row, and the faults of the others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paperlane.cli import console
from paperlane.cli.connecting import FILL_WORKER, WARM_FILL, connected, deployment
from paperlane.cli.documents.forms import Form, TemplateOptions, opened
from paperlane.cli.documents.inputs import Protected
from paperlane.cli.documents.outputs import OutputFolder, Staged, output_folder
from paperlane.cli.documents.progress import following
from paperlane.client.files import InputFile
from paperlane.client.stale import stale_forms
from paperlane.errors import PaperlaneError, Refused
from paperlane.verify.evidence_format import REPORT

if TYPE_CHECKING:
    from paperlane.models.templates import FillReport, TemplateDetail

MAX_ERRORS_SHOWN = 1_000
SECOND_WORKER_BYTES = 50_000
"""Of rows. For fewer, starting a second worker would only delay the first."""
_NUMBERED_FORM = re.compile(r"\d{6}\.pdf", re.IGNORECASE)
_ANY_FORM = re.compile(r".*\.pdf", re.IGNORECASE)


@dataclass(frozen=True)
class Fill:
    """What the command was asked to fill."""

    form_path: Path | None
    values_path: Path
    options: TemplateOptions
    template: str | None
    """With a form, the id to keep it under. Without, `ID` or `ID@REVISION` of the template to use."""
    choices: Mapping[str, Any]
    """The request's `name_pattern`, `columns` and `subject_column`."""
    render_every_row: bool
    bad_rows_path: Path | None
    photos: Path | None = None
    """The folder of the pictures that the rows name."""

    def run(self, out: Path, direct: bool, **job: Any) -> None:
        """`job` holds the job's subject and reference."""
        form = Form.open(self.form_path, self.options) if self.form_path else self._stored_template()
        values = self._values()
        protected = Protected([self.form_path, self.values_path, self.options.settings_file, *self.options.font_files])
        with output_folder(out, protected) as folder, self._bad_rows_folder(protected) as bad_rows_folder:
            self._require_room(folder, form, values)
            staged = folder.stage()
            if direct and isinstance(form, Form):
                report, bad_rows = self._directly(form, values, staged)
            else:
                folder.require_room_for_evidence()
                report, bad_rows = self._by_job(form, values, staged, job)
            written = folder.publish(staged, stale=stale_forms(out, staged.drafts, report))
            if bad_rows and bad_rows_folder and self.bad_rows_path:
                sheet = bad_rows_folder.stage()
                sheet.write(self.bad_rows_path.name, bad_rows)
                bad_rows_folder.publish(sheet)
        self._tell(report, out, staged.job_id, written)

    def _values(self) -> InputFile:
        rows = opened(self.values_path)
        if not self.photos:
            return rows
        from paperlane.cli.documents.photos import with_photos

        with console.blaming(self.values_path):
            return with_photos(rows, self.photos)

    @contextmanager
    def _bad_rows_folder(self, protected: Protected) -> Iterator[OutputFolder | None]:
        if not self.bad_rows_path:
            yield None
            return
        with output_folder(self.bad_rows_path.parent, protected) as folder:
            folder.require_free([self.bad_rows_path.name])
            yield folder

    def _blamed(self, error: PaperlaneError) -> console.Blamed:
        """An error of the rows. The service's messages name no option of ours, since the console shows them too."""
        if error.code in ("unmatched_column", "unknown_field"):
            console.note("Match a column with --column 'HEADING=FIELD', or leave it out with --column 'HEADING='.")
        return console.Blamed(self.values_path, error)

    def _stored_template(self) -> TemplateDetail:
        template_id, _, revision = (self.template or "").partition("@")
        return deployment().templates.get(template_id, int(revision) if revision else None)

    def _require_room(self, folder: OutputFolder, form: Form | TemplateDetail, values: InputFile) -> None:
        """Refuses before any work if an output could not be written. Whether there will be a report shows too late."""
        possible_name = _ANY_FORM if self.choices["name_pattern"] else _NUMBERED_FORM
        present = (path.name for path in folder.path.iterdir())
        # Only the rows tell the names, and reading them here is a second reading. So it waits for a reason.
        if any(possible_name.fullmatch(name) and folder.is_taken(name) for name in present):
            folder.require_free(self._output_names(form, values))
        folder.require_free([REPORT])

    def _output_names(self, form: Form | TemplateDetail, values: InputFile) -> list[str]:
        from paperlane.pipelines.fill.plan import PrivateRequest
        from paperlane.pipelines.fill.sheet import file_names, open_rows
        from paperlane.pipelines.fill.template import as_files, inspected

        if isinstance(form, Form):
            files = form.files()
        else:
            files = as_files(deployment().templates.blank_form(form), form.settings, fonts=[])
        with suppress(Refused):  # The run itself reports it, and says which file is at fault.
            reading = values.read(), inspected(files), PrivateRequest(**self.choices)
            return file_names(*reading, list(open_rows(*reading).checked_rows()))
        return []

    def _directly(self, form: Form, values: InputFile, staged: Staged) -> tuple[FillReport, bytes | None]:
        from paperlane.cli.documents.direct import fill_directly, with_template
        from paperlane.models.sheets import BAD_ROWS
        from paperlane.models.templates import FillReport

        members = {**self.choices, "render_every_row": self.render_every_row, "packaging": "pdf"}
        with console.progress("Filling") as advance:
            with console.blaming(form.path):
                machine = with_template(form.files())
            try:
                fill_directly(machine, values, members, staged, advance)
            except PaperlaneError as error:
                raise self._blamed(error) from None
        report = FillReport.model_validate_json(staged.drafts[REPORT].path.read_bytes())
        if not report.errors:
            del staged.drafts[REPORT]
        bad_rows = staged.drafts.pop(BAD_ROWS, None)
        return report, bad_rows.path.read_bytes() if bad_rows else None

    def _by_job(
        self, form: Form | TemplateDetail, values: InputFile, staged: Staged, job: Mapping[str, Any]
    ) -> tuple[FillReport, bytes | None]:
        options = {**job, **self.choices, "render_every_row": self.render_every_row}
        if isinstance(form, Form):
            options |= {"settings": form.settings, "fonts": form.fonts, "keep_as": self.template}
        source = form.file if isinstance(form, Form) else form
        warm = [*WARM_FILL, FILL_WORKER] if values.size > SECOND_WORKER_BYTES else WARM_FILL
        with connected(warm) as client, console.progress("Filling") as advance:
            from paperlane.client.jobs import JobFailed

            try:
                outcome = client.fill(source, values, on_status=following(advance), **options)
            except PaperlaneError as error:
                blamed = self._blamed(error) if isinstance(error, JobFailed) else console.Blamed(self.form_path, error)
                raise blamed from None
            staged.download(client, outcome)
            return outcome.report, outcome.bad_rows() if self.bad_rows_path else None

    def _tell(self, report: FillReport, out: Path, job_id: str | None, written: list[Path]) -> None:
        for error in report.errors[:MAX_ERRORS_SHOWN]:
            in_sheet = {"line": error.line, "heading": error.heading} if error.line else {}
            refusal = Refused(error.code, error.message)
            console.fail(self.values_path, refusal, row=error.row, field=error.field, **in_sheet)
        lines = [f"Filled {report.filled:,} of {console.count(report.rows, 'row')} into {out} in {console.elapsed()}."]
        if not self.photos and any(error.code == "invalid_image" for error in report.errors):
            lines.append("If the rows name picture files, give their folder with --photos.")
        if report.spare_columns:
            lines.append(f"Left out, since no field matches: {', '.join(report.spare_columns)}.")
        if report.errors:
            lines.append(f"{out / REPORT} lists {console.count(len(report.errors), 'fault')}.")
        if self.bad_rows_path and any(error.line for error in report.errors):
            lines.append(f"{self.bad_rows_path} has those rows, to mend and fill again.")
        facts = {
            "job_id": job_id,
            "rows": report.rows,
            "filled": report.filled,
            "spare_columns": report.spare_columns,
            "outputs": written,
            "errors": console.this_run().failures,
        }
        console.show(facts, *lines)

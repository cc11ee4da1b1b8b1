"""What a job of each kind has committed. Files are downloaded when they are asked for."""

from __future__ import annotations

import json
import os
import tarfile
import tempfile
import warnings
import zipfile
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from paperlane.client.files import CHUNK_BYTES
from paperlane.client.jobs import Files
from paperlane.client.ledger import Draft, Ledger
from paperlane.client.parallel import in_parallel
from paperlane.client.scratch import scratch_folder
from paperlane.client.stale import stale_forms, stale_parts, stale_scan_outputs
from paperlane.errors import CheckFailed
from paperlane.limits import MAX_PACKET_BYTES
from paperlane.models.jobs import JobStatus
from paperlane.models.people import CheckedResult
from paperlane.models.sheets import BAD_ROWS
from paperlane.models.signing import VALUES, EnteredValue
from paperlane.models.templates import FillReport
from paperlane.verify.evidence_format import PACKET, REPORT, is_plain_name


class Outcome:
    """One revision of a job's result."""

    def __init__(self, job: JobStatus, files: Files) -> None:
        self.job = job
        self.files = files

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Writes each output under its own name, once all are whole and checked, and returns their paths.

        It replaces or removes only what Paperlane wrote there and nobody has changed. If another file is in the way,
        it raises Refused and writes nothing, unless `overwrite` is set.
        """
        target = Path(folder)
        target.mkdir(parents=True, exist_ok=True)
        ledger = Ledger(target)
        with scratch_folder(target) as scratch:
            drafts = self.download_drafts(scratch)
            with ledger.locked():
                stale = self.stale_names(target, drafts)
                ledger.move_in(drafts, overwrite)
                ledger.remove_own(name for name in stale if name not in drafts)
        return [target / name for name in drafts]

    def download_drafts(self, scratch: Path) -> dict[str, Draft]:
        """Downloads the outputs into an empty folder, and returns them by name."""
        drafts = {}
        for downloaded in in_parallel(partial(self._download, name, scratch) for name in self.files):
            drafts.update(downloaded)
        return drafts

    def stale_names(self, folder: Path, written: Collection[str]) -> list[str]:
        """The names under which an earlier result in the folder would pass for part of this one."""
        return []

    def _download(self, name: str, scratch: Path) -> dict[str, Draft]:
        if not is_plain_name(name):
            raise CheckFailed("unsafe_output", "An output's name leads out of its folder.")
        with (scratch / name).open("wb") as file:
            self.files.download(name, file)
        return {name: Draft(scratch / name, self.files[name].sha256)}


class OcrOutcome(Outcome):
    """The results of an `ocr` job. Its inputs count from 0, in the order in which they were given."""

    @cached_property
    def results(self) -> list[CheckedResult]:
        return [CheckedResult.model_validate_json(self.files.read(f"{each.id}.json")) for each in self.job.inputs]

    @property
    def result(self) -> CheckedResult:
        """The result of the first, or only, input."""
        return self.results[0]

    def searchable_pdf(self, index: int = 0) -> bytes:
        return self.files.read(f"{self.job.inputs[index].id}.pdf")

    def redacted_pdf(self, index: int = 0) -> bytes:
        return self.files.read(f"{self.job.inputs[index].id}.redacted.pdf")

    def transactions_csv(self, index: int = 0) -> bytes | None:
        """The rows of the input's bank statements, or None if it has none."""
        name = f"{self.job.inputs[index].id}.transactions.csv"
        return self.files.read(name) if name in self.files else None

    def stale_names(self, folder: Path, written: Collection[str]) -> list[str]:
        return stale_scan_outputs(folder, written)


class FillOutcome(Outcome):
    """The forms of a `fill` job. Rows with faults have none, and are in `report.errors`."""

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Writes the forms, out of their archives, and gives their paths. If a row has none, report.json says why."""
        saved = super().save(folder, overwrite=overwrite)
        self._warn_of_faults()
        return [path for path in saved if path.name != REPORT]

    def download_drafts(self, scratch: Path) -> dict[str, Draft]:
        drafts = super().download_drafts(scratch)
        if self.report.errors:
            drafts[REPORT] = Draft.write(scratch / REPORT, self.report_json)
        return drafts

    def stale_names(self, folder: Path, written: Collection[str]) -> list[str]:
        return stale_forms(folder, written, self.report)

    @cached_property
    def report_json(self) -> bytes:
        return self.files.read(REPORT)

    @cached_property
    def report(self) -> FillReport:
        return FillReport.model_validate_json(self.report_json)

    def bad_rows(self) -> bytes | None:
        """The refused rows of a CSV or XLSX file, as a workbook to mend and send again. None if there are none."""
        if not any(error.line for error in self.report.errors):
            return None
        return self.files.sources().read(BAD_ROWS)

    def forms(self) -> Iterator[tuple[str, bytes]]:
        """Each form's name and bytes, in the order of the rows, one at a time."""
        self._warn_of_faults()
        for name in self.files:
            yield from self._forms_in(name)

    def _warn_of_faults(self) -> None:
        if (report := self.report).errors:
            missing = f"{report.rows - report.filled} of {report.rows} rows have no form"
            warnings.warn(f"{missing}. `report.errors` says why.", stacklevel=3)

    def _download(self, name: str, scratch: Path) -> dict[str, Draft]:
        return {form: Draft.write(scratch / form, pdf) for form, pdf in self._forms_in(name)}

    def _forms_in(self, name: str) -> Iterator[tuple[str, bytes]]:
        if name.endswith(".pdf"):
            _check_member(name, self.files[name].bytes, is_file=True)
            yield name, self.files.read(name)
        elif name != REPORT:
            with tempfile.TemporaryFile() as archive:
                self.files.download(name, archive)
                archive.seek(0)
                unpack = _unzip if name.endswith(".zip") else _untar
                yield from unpack(archive)


class PacketOutcome(Outcome):
    """A packet and its archive parts. Until `job.state` is `completed`, they are the unsigned ones."""

    @property
    def pdf(self) -> bytes:
        return self.files.read(PACKET)

    @property
    def parts(self) -> list[bytes]:
        return [self.files.read(name) for name in self.files if name.startswith("archive-")]

    @property
    def values(self) -> dict[str, list[EnteredValue]]:
        """What each signer entered, by their id. It is empty until the packet is sealed."""
        signers = json.loads(self.files.read(VALUES))["signers"] if VALUES in self.files else {}
        return {signer_id: [EnteredValue(**each) for each in found["values"]] for signer_id, found in signers.items()}

    def stale_names(self, folder: Path, written: Collection[str]) -> list[str]:
        return stale_parts(folder)


def _untar(archive: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    import zstandard

    # Opened as if it could seek: tarfile only ever moves forward, and its streaming mode copies every byte twice.
    stream = zstandard.ZstdDecompressor().stream_reader(archive, read_size=CHUNK_BYTES)
    with stream, tarfile.open(fileobj=stream, mode="r:") as members:
        for member in members:
            _check_member(member.name, member.size, member.isfile() and not member.issparse())
            stream.seek(member.offset_data)
            yield member.name, stream.read(member.size)


def _unzip(archive: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            _check_member(member.filename, member.file_size, not member.is_dir())
            yield member.filename, members.read(member)


def _check_member(name: str, size: int, is_file: bool) -> None:
    is_pdf = is_file and name.endswith(".pdf")
    if not is_pdf or not is_plain_name(name) or size > MAX_PACKET_BYTES:
        raise CheckFailed("unsafe_output", "An archive holds something other than filled forms.")

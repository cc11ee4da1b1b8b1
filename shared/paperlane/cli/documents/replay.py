"""`paperlane replay`: makes a job's outputs again from its retained sources, and compares digests."""

from __future__ import annotations

import io
import json
import tempfile
from pathlib import Path

from paperlane.cli import console
from paperlane.cli.documents.direct import fill_directly, run_directly, with_template
from paperlane.cli.documents.outputs import Staged
from paperlane.client.client import Client
from paperlane.client.files import InputFile
from paperlane.client.jobs import Files
from paperlane.documents.packets.files import assembled_digests
from paperlane.errors import CheckFailed, Refused
from paperlane.models.evidence import CommitManifest
from paperlane.models.jobs import PacketRequest
from paperlane.models.packets import Manifest
from paperlane.models.signing import VALUES
from paperlane.pipelines.direct import ThisMachine
from paperlane.pipelines.fill.plan import KEPT_ROWS, TEMPLATE_FOLDER
from paperlane.pipelines.packet.plan import FONT_FOLDER
from paperlane.verify.evidence_format import REPORT
from paperlane.verify.records import committed_outputs, output_digests

MAX_DIFFERENCES_SHOWN = 100


def run(client: Client, job_id: str) -> None:
    """Each output that differs is a failure."""
    job = client.jobs.get(job_id)
    if job.kind not in ("fill", "packet"):
        raise Refused("wrong_kind", "Only a fill job or a packet can be replayed.")
    sources = client.jobs.sources(job_id)
    manifests = client.jobs.evidence(job_id).manifests
    if not manifests:
        raise Refused("not_committed", "The job has no result to compare with.")
    manifest = CommitManifest.model_validate_json(manifests[-1])
    committed = committed_outputs(manifest)
    committed.pop(REPORT, None)
    committed.pop(VALUES, None)
    with console.progress("Replaying"), tempfile.TemporaryDirectory() as scratch:
        staged = Staged(Path(tempfile.mkdtemp(dir=scratch)))
        if manifest.assembly:
            committed |= assembled_digests(manifest.assembly)  # Signatures and seals cannot be made again.
            rebuilt = _packet(sources, staged)
        else:
            rebuilt = _forms(sources, job.inputs[0].id, staged)
    differing = sorted(name for name in committed.keys() | rebuilt.keys() if committed.get(name) != rebuilt.get(name))
    for name in differing[:MAX_DIFFERENCES_SHOWN]:
        advice = f"Replay with the version that made it: {manifest.build_id}."
        console.fail(name, CheckFailed("replay_differs", f"The rebuilt file is not the committed one. {advice}"))
    same = len(committed.keys() - set(differing))
    what = " before any signature or seal" if manifest.assembly else ""
    console.show(
        {"job_id": job_id, "passed": not differing, "identical": same, "differing": differing},
        f"{same:,} of {console.count(len(committed), 'output')} came out identical{what}.",
    )


def _forms(sources: Files, input_id: str, staged: Staged) -> dict[str, str]:
    """Fills the forms again, and returns their digests by name."""
    names = [name for name in sources if name.startswith(TEMPLATE_FOLDER)]
    template_files = {name.removeprefix(TEMPLATE_FOLDER): sources.read(name) for name in names}
    if f"inputs/{input_id}" not in sources:
        return _remaining_forms(template_files, sources.read(KEPT_ROWS))
    machine = with_template(template_files)
    rows = InputFile(sources.read(f"inputs/{input_id}"))
    # Only the digests are wanted, and this packaging takes by far the least room.
    members = {**json.loads(sources.read("request")), "packaging": "tar.zst"}
    proposal = fill_directly(machine, rows, members, staged, lambda share: None)
    return {each.name: each.sha256 for each in proposal.details["outputs"] if each.verdict == "passed"}


def _remaining_forms(template_files: dict[str, bytes], kept_rows: bytes) -> dict[str, str]:
    """The same for a batch from which rows were erased. Its uploaded file went with them."""
    from paperlane.documents.forms.batch import Filled, fill_rows
    from paperlane.documents.forms.row import Row
    from paperlane.pipelines.fill.batch import Batch
    from paperlane.pipelines.fill.template import inspected

    batch = Batch.model_validate_json(kept_rows)
    results = fill_rows(inspected(template_files), (Row(*row) for row in batch.rows), batch.names)
    return {each.record.name: each.record.sha256 for each in results if isinstance(each, Filled)}


def _packet(sources: Files, staged: Staged) -> dict[str, str]:
    """Assembles the packet and its parts again, and returns their digests by name."""
    manifest = Manifest.model_validate_json(sources.read("request"))
    files = {each.id: InputFile(io.BytesIO(sources.read(f"inputs/{each.id}"))) for each in manifest.sources}
    machine = ThisMachine(fonts=[sources.read(name) for name in sorted(sources) if name.startswith(FONT_FOLDER)])
    proposal = run_directly(PacketRequest, {"kind": "packet", "manifest": manifest}, files, staged, machine=machine)
    return output_digests(proposal.artifacts)

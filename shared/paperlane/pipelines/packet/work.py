"""The stages of a `packet` job."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from paperlane.documents.forms.supplies import Supplies
from paperlane.documents.packets import page_image_name
from paperlane.documents.packets.assembly import assemble
from paperlane.documents.packets.fingerprints import SourceFingerprint, SourceFingerprints
from paperlane.documents.packets.sources import ReadSource
from paperlane.documents.packets.validation import Validator, fingerprint_sources
from paperlane.media import JPEG, PDF
from paperlane.models.amendments import AMENDMENTS
from paperlane.models.evidence import StoredArtifact, canonical
from paperlane.models.jobs import RetentionClass
from paperlane.models.packets import AssemblyRecord, Manifest
from paperlane.models.signatures import BRIEFS, Brief, Briefs, Signature
from paperlane.models.signing import VALUES
from paperlane.pipelines.context import Context, Proposal, StoredFiles
from paperlane.pipelines.packet.plan import ASSEMBLE, FONT_FOLDER, Stage, render_tasks

_SIGNATURE_FACTS = {"signer_id", "signed_at", "document_sha256", "method", "provider", "provider_reference"}


class Assembled(StoredFiles):
    """The packet, then its parts, then its views."""

    record: AssemblyRecord
    sources: list[SourceFingerprint] = []
    """Empty for a job that version 0.2 assembled."""
    fonts: list[StoredArtifact] = []
    """The job's own copies of the tenant's fonts that it used."""
    briefs: dict[str, Brief] = {}


@dataclass(frozen=True)
class _Checked:
    """An assembled packet that has passed its checks."""

    assembled: Assembled
    validator: Validator
    checks: dict[str, object]
    request: StoredArtifact


def assemble_packet(context: Context) -> None:
    """Merges and splits, and notes what each source shows for the check that follows."""
    # With no signers only the sealed files are published, so these are kept only if their check fails.
    retention: RetentionClass = "data" if context.order.has_signers else "quarantine"
    sources = SourceFingerprints()
    stored = []
    supplies = Supplies(context.facilities.tenant_fonts(), context.facilities.ocr_engine)
    with assemble(_manifest(context), _source_reader(context), sources.take, supplies) as made:
        for name, output in made.files.items():
            with context.storage.scratch_file() as file:
                file.writelines(output)
                file.seek(0)
                stored.append(context.store(name, file, PDF, retention, measured=(output.sha256, output.size)))
    fonts = [
        context.store(f"{FONT_FOLDER}{number:02d}", font, "application/octet-stream", role="source")
        for number, font in enumerate(supplies.fonts_used, 1)
    ]
    context.save_result(
        Assembled(artifacts=stored, record=made.record, sources=sources.taken, fonts=fonts, briefs=made.briefs)
    )
    context.counts.update(pages=made.record.pages, parts=len(made.parts))


def render(context: Context) -> None:
    from paperlane.pipelines.packet.pictures import page_pictures  # It loads PDFium.

    assembled, numbers = context.result_of(ASSEMBLE, Assembled), context.task.numbers
    pictures = page_pictures(lambda: context.storage.read(assembled.artifacts[0]), assembled.sources, numbers)
    stored = [
        context.store(page_image_name(number), jpeg, JPEG, role="page", page=number)
        for number, jpeg in zip(numbers, pictures, strict=True)
    ]
    context.save_result(StoredFiles(artifacts=stored))


def check_for_signing(context: Context) -> Proposal:
    checked = _check(context)
    page_images = context.files_of(render_tasks(context.order))
    briefs = Briefs(signers=checked.assembled.briefs, consent_text=context.facilities.consent_text())
    stored_briefs = context.store(BRIEFS, briefs.model_dump_json().encode(), "application/json", role="source")
    files = [*checked.assembled.artifacts, *page_images, checked.request, stored_briefs, *checked.assembled.fonts]
    return Proposal("awaiting_signature", files, {"assembly": checked.assembled.record, "checks": checked.checks})


def check_and_seal(context: Context) -> Proposal:
    """Ends a packet that nobody signs. Without a key, it and its parts stay unsealed."""
    checked = _check(context)
    record, files, checks = checked.assembled.record, checked.assembled.artifacts, checked.checks
    if key := context.facilities.seal_key():
        from paperlane.pipelines.packet.sealing import Sealing  # Slow to load, and a direct run never seals.

        sealing = Sealing(context, key, checked.validator, record, signatures=[])
        files = sealing.finish(files)
        checks = checks | sealing.checks
    details = {"assembly": record, "sealed": key is not None, "checks": checks}
    return Proposal("completed", [*files, checked.request, *checked.assembled.fonts], details)


def seal_signed(context: Context) -> Proposal:
    """Ends a packet that everyone has signed."""
    from paperlane.pipelines.packet.sealing import Sealing

    first, key = context.storage.previous_revision(), context.facilities.seal_key()
    assert first.assembly and key
    signatures = [Signature.model_validate_json(each) for each in context.storage.decisions()]
    unsigned = [each for each in first.artifacts if each.role == "output"]
    others = [each for each in first.artifacts if each.role != "output"]
    with context.storage.open(unsigned[0]) as pdf:
        validator = Validator(pdf, first.assembly)
    sealing = Sealing(context, key, validator, first.assembly, signatures)
    files = sealing.finish(unsigned)
    if entries := {each.signer_id: each.entries for each in signatures if each.values}:
        files.append(context.store(VALUES, canonical({"schema_version": 1, "signers": entries}), "application/json"))
    if replacements := [each.model_dump(mode="json") for signature in signatures for each in signature.replacements]:
        amendments = canonical({"schema_version": 1, "replacements": replacements})
        files.append(context.store(AMENDMENTS, amendments, "application/json"))
    details = {
        "assembly": first.assembly,
        "sealed": True,
        "checks": first.checks | sealing.checks,
        "decisions": [_facts(each) for each in signatures],
    }
    return Proposal("completed", [*files, *others], details)


def _facts(signature: Signature) -> dict[str, object]:
    """What the commit manifest says of a signature: ids, times and digests."""
    facts = signature.model_dump(mode="json", include=_SIGNATURE_FACTS)
    if signature.shown:
        facts["document_bytes"] = signature.shown.document.bytes
    if signature.values:
        facts["values_sha256"] = signature.values_sha256
    if signature.confirmed_by:
        facts["confirmed_by"] = signature.confirmed_by
    if signature.replacements:
        facts["replacements"] = [each.sha256 for each in signature.replacements]
    return facts


def _check(context: Context) -> _Checked:
    """Checks the bytes as storage returns them, not as the assembler held them."""
    assembled, manifest = context.result_of(ASSEMBLE, Assembled), _manifest(context)
    sources = assembled.sources or fingerprint_sources(manifest, _source_reader(context))
    packet, *others = assembled.artifacts
    parts, views = others[: len(assembled.record.parts)], others[len(assembled.record.parts) :]
    with context.storage.open(packet) as pdf:
        validator = Validator(pdf, assembled.record)
    report = validator.check_assembly(manifest, sources, _in_turn(context, parts))
    report.findings += validator.check_views(_in_turn(context, views)).findings
    report.require()
    request = context.store("request", context.storage.request(), "application/json", role="source")
    return _Checked(assembled, validator, {"assembly": report.as_json()}, request)


def _manifest(context: Context) -> Manifest:
    return Manifest.model_validate_json(context.storage.request())


def _source_reader(context: Context) -> ReadSource:
    indexes = {each.id: index for index, each in enumerate(context.order.inputs)}
    return lambda source_id: context.storage.source(indexes[source_id])


def _in_turn(context: Context, stored: list[StoredArtifact]) -> Iterator[IO[bytes]]:
    """Parts may each repeat a large font or image, so together they need not fit the workspace."""
    for artifact in stored:
        with context.storage.open(artifact) as file:
            yield file


STAGES = {
    Stage.ASSEMBLE: assemble_packet,
    Stage.RENDER: render,
    Stage.CHECK_FOR_SIGNING: check_for_signing,
    Stage.CHECK_AND_SEAL: check_and_seal,
    Stage.SEAL_SIGNED: seal_signed,
}

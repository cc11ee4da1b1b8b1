"""Sending a stored packet to the people of one row, once."""

from __future__ import annotations

import json

from paperlane.accounts.tenants import Tenant
from paperlane.errors import Refused
from paperlane.jobs import submit
from paperlane.models.evidence import sha256_hex
from paperlane.models.jobs import PacketRequest
from paperlane.models.manifest_patterns import folded
from paperlane.models.stored_packets import SendRequest
from paperlane.records import bucket_keys
from paperlane.records.record import Job
from paperlane.records.states import ENDED
from paperlane.service.services import Services
from paperlane.templates import packets, revisions
from paperlane.templates.packets import PacketRecord
from paperlane.templates.revisions import StoredRevision


def send(services: Services, tenant: Tenant, actor: str, packet_id: str, asked: SendRequest) -> tuple[Job, bool]:
    """The job for these values, and whether it is new."""
    record = packets.get(services, tenant.id, packet_id)
    request = _job_request(record, asked)
    templates = packets.document_templates(services, tenant.id, record)
    key = _key(record, asked)
    earlier = submit.job_of_key(services, tenant.id, key)
    while earlier and earlier.state in ENDED and not earlier.revisions:  # It asked nobody, so another may.
        key = sha256_hex(f"{key}/{earlier.id}".encode())
        earlier = submit.job_of_key(services, tenant.id, key)
    if earlier and earlier.state != "awaiting_upload":
        return earlier, False
    asked_at = services.now()
    try:
        job = submit.submit(services, tenant, actor, request, key)
    except Refused as error:
        if earlier and error.code == "idempotency_key_reused":  # The packet has been changed since.
            _deliver_documents(services, earlier, templates)
            return earlier, False
        raise
    _deliver_documents(services, job, templates)
    return job, earlier is None and job.created_at >= asked_at


def _job_request(record: PacketRecord, asked: SendRequest) -> PacketRequest:
    if missing := record.pattern.missing_from(asked.values):
        number = record.columns.index(missing[0]) + 1
        raise Refused("missing_column", f'`values` lacks column {number} of the packet\'s `columns`. Give it, or "".')
    manifest = record.manifest_for(asked.values)
    first_name = manifest.signers[0].name if manifest.signers else None
    return PacketRequest(
        kind="packet",
        manifest=manifest,
        inputs=record.inputs,
        title=": ".join(filter(None, [first_name, record.title])) or None,
        # A job with the same subject, content and reference as an open one would be that job.
        reference=asked.reference or asked.again,
    )


def _key(record: PacketRecord, asked: SendRequest) -> str:
    """It has the packet's id, not its content, so that nobody is asked twice because a document was replaced."""
    values = {folded(column): text for column, text in record.pattern.values_in(asked.values).items() if text}
    return sha256_hex(json.dumps(["stored packet", record.id, values, asked.again], sort_keys=True).encode())


def _deliver_documents(services: Services, job: Job, templates: dict[str, StoredRevision]) -> None:
    """Puts each file where a client would upload it. From there the job is like any other, and has its own copy."""
    by_digest = {stored.files["form"].sha256: stored for stored in templates.values()}
    for index, each in enumerate(job.inputs):
        if job.state == "awaiting_upload" and not each.received and each.sha256 in by_digest:
            form = revisions.read_form(services, by_digest[each.sha256])
            services.bucket.put(bucket_keys.upload(job, index), form, each.media_type, each.sha256)

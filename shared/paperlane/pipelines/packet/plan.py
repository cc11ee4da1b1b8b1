"""Assembles, draws the pages for any signers, checks, and seals once everyone has signed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from enum import StrEnum

from paperlane.errors import Refused
from paperlane.models.jobs import PacketRequest
from paperlane.models.packet_rules import DeclaredInput, manifest_problems, manifest_warnings
from paperlane.models.packets import Manifest
from paperlane.models.retention import Retention
from paperlane.pipelines.admission import Account, Admission, SignatureRequest, document_type_problems, refuse
from paperlane.pipelines.order import Options, WorkOrder
from paperlane.pipelines.plan import Plan
from paperlane.pipelines.tasks import Task, batches

WORKFLOW = "packet-2"
FONT_FOLDER = "fonts/"
"""Starts the names of the job's own copies of the tenant's fonts."""
BATCH_PAGES = 50
MAX_RENDER_BATCHES = 8
"""Each downloads the whole packet, so a long one gets larger batches rather than more."""


class Stage(StrEnum):
    ASSEMBLE = "assemble"
    RENDER = "render"
    CHECK_FOR_SIGNING = "check_for_signing"
    CHECK_AND_SEAL = "check_and_seal"
    SEAL_SIGNED = "seal_signed"


ASSEMBLE = Task(Stage.ASSEMBLE)


class PacketOptions(Options):
    manifest_hash: str
    """Keyed, because a plain digest of a manifest would let its subject and values be guessed."""


class PacketPlan(Plan[PacketRequest]):
    def read_request(self, request: PacketRequest, account: Account) -> Admission:
        manifest = request.manifest
        declared = {each.id: DeclaredInput(each.sha256, each.bytes) for each in request.inputs}
        problems = manifest_problems(manifest, declared, account.roles())
        refuse("invalid_manifest", [*problems, *document_type_problems(request.inputs)])
        if request.corrects and account.kind_of(request.corrects) != "packet":
            raise Refused("wrong_kind", "Only a packet job can be corrected.")
        manifest_hash = account.keyed_hash("manifest", manifest.digest())
        return Admission(
            workflow_version=WORKFLOW,
            options=PacketOptions(manifest_hash=manifest_hash, corrects=request.corrects),
            private=manifest.model_dump_json(exclude={"sources": {"__all__": {"path"}}}).encode(),
            signature_request=_signature_request(manifest),
            warnings=manifest_warnings(manifest),
        )

    def check_inputs(self, order: WorkOrder, private_request: Callable[[], bytes]) -> None:
        known = {each.id: DeclaredInput(each.sha256, each.bytes, each.pages) for each in order.inputs}
        refuse("invalid_manifest", manifest_problems(Manifest.model_validate_json(private_request()), known))

    def stages(self, order: WorkOrder) -> Iterator[list[Task]]:
        if order.revision == 1:
            yield [ASSEMBLE]
            yield render_tasks(order)

    def final_task(self, order: WorkOrder) -> Task:
        if order.revision > 1:
            return Task(Stage.SEAL_SIGNED, is_final=True)
        return Task(Stage.CHECK_FOR_SIGNING if order.has_signers else Stage.CHECK_AND_SEAL, is_final=True)

    def subject(self, request: PacketRequest) -> str | None:
        in_manifest = request.manifest.subject
        if in_manifest and request.subject not in (None, in_manifest):
            raise Refused("subject_mismatch", "The request and its manifest name different subjects.")
        return request.subject or in_manifest

    def corrected_job(self, request: PacketRequest) -> str | None:
        return request.corrects

    def completed_days(self, policy: Retention) -> float | None:
        return policy.packet_days


def render_tasks(order: WorkOrder) -> list[Task]:
    """Phones do not show a PDF inside a page, so signers read images."""
    if not order.has_signers:
        return []
    pages = order.counts["pages"]
    return batches(Stage.RENDER, pages, max(BATCH_PAGES, math.ceil(pages / MAX_RENDER_BATCHES)))


def _signature_request(manifest: Manifest) -> SignatureRequest | None:
    if not manifest.signers:
        return None
    return SignatureRequest(
        signer_ids=[signer.id for signer in manifest.signers],
        in_order=manifest.signing_order == "sequential",
        within_days=manifest.sign_within_days,
        notify=manifest.notify,
        needs_code=manifest.require_code,
    )


PLAN = PacketPlan()

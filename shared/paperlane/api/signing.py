"""Signing"""

from __future__ import annotations

from pydantic import Field

from paperlane.api.queries import OffsetQuery
from paperlane.api.routing import Call, route
from paperlane.errors import Refused
from paperlane.jobs import views
from paperlane.models.amendments import DeadlineRequest, ReplacementRequest
from paperlane.models.base import Link, Request
from paperlane.models.jobs import JobStatus
from paperlane.models.languages import Language
from paperlane.models.signing import (
    CodePrompt,
    CodeRequest,
    DeclineRequest,
    ProviderReport,
    SignerList,
    SigningPreview,
    SigningPreviewRequest,
    SigningView,
    SignRequest,
)
from paperlane.records.record import Job
from paperlane.signing import amendments, codes, decisions, links, viewing


class LanguageQuery(Request):
    language: Language | None = Field(None, description="The one to use unless the manifest names one.")


class SigningQuery(LanguageQuery, OffsetQuery):
    pass


@route("GET", "/v1/jobs/{job_id}/signers", "submit")
def list_signers(call: Call, job_id: str) -> SignerList:
    """Get each signer's link, and the digest that they sign.

    A key that did not create the job also needs the scope `read`. Revoking the key ends the links that it fetched.
    """
    return links.list_links(call.services, call.job(job_id), call.caller, call.base_url)


@route("POST", "/v1/jobs/{job_id}/signers/{signer_id}/link", "submit")
def reissue_link(call: Call, job_id: str, signer_id: str) -> SignerList:
    """Give a signer a new link. The old one stops working."""
    return links.reissue(call.services, call.job(job_id), call.caller, signer_id, call.base_url)


@route("DELETE", "/v1/jobs/{job_id}/signers/{signer_id}/link", "submit", status=204)
def revoke_link(call: Call, job_id: str, signer_id: str) -> None:
    """Revoke a signer's link."""
    links.revoke(call.services, call.job(job_id), call.actor, signer_id)


@route("POST", "/v1/jobs/{job_id}/signers/{signer_id}/mail", "submit", status=202)
def resend_link(call: Call, job_id: str, signer_id: str) -> SignerList:
    """Mail a signer their link again, also after they have signed. The manifest must say `notify`."""
    return links.resend(call.services, call.job(job_id), call.caller, signer_id, call.base_url)


@route("PUT", "/v1/jobs/{job_id}/signers/{signer_id}", "submit")
def replace_signer(call: Call, job_id: str, signer_id: str, body: ReplacementRequest) -> SignerList:
    """Replace a signer who has not signed, or mend their name or address. Their link stops working.

    A key that did not create the job also needs the scope `read`.
    """
    job = call.job(job_id)
    links.require_sight_of_packet(job, call.caller)
    job = amendments.replace_signer(call.services, job, call.actor, signer_id, body)
    return links.list_links(call.services, job, call.caller, call.base_url)


@route("PUT", "/v1/jobs/{job_id}/deadline", "submit")
def extend_deadline(call: Call, job_id: str, body: DeadlineRequest) -> JobStatus:
    """Give the signers more time, before their deadline has passed. Their links go on working."""
    job = amendments.extend(call.services, call.job(job_id), call.actor, body.deadline.timestamp())
    return views.status(call.services, job)


@route("POST", "/v1/jobs/{job_id}/signers/{signer_id}/signature", "submit")
def report_signature(call: Call, job_id: str, signer_id: str, body: ProviderReport) -> JobStatus:
    """Report that a signer signed or declined with an outside provider."""
    job = call.job(job_id)
    if body.outcome == "declined":
        refusal = DeclineRequest(document_sha256=body.document_sha256)
        job = decisions.decline(call.services, job, call.actor, signer_id, refusal, None)
    else:
        job = decisions.sign(call.services, job, call.actor, signer_id, body, None)
    return views.status(call.services, job)


@route("GET", "/v1/signing", "sign")
def get_signing(call: Call, query: SigningQuery) -> SigningView:
    """Get what a signer sees, and the fields that they are to fill in. It takes the token of their link."""
    return viewing.view(call.services, _job_of_link(call), call.grant, query.next, query.language)


@route("POST", "/v1/signing/preview", "sign")
def preview_signature(call: Call, body: SigningPreviewRequest) -> SigningPreview:
    """Check a signer's values, and see pages as they would be signed. The values are not stored."""
    from paperlane.signing import drafts

    return drafts.preview(call.services, _job_of_link(call), call.grant, body)


@route("POST", "/v1/signing/sign", "sign")
def sign(call: Call, body: SignRequest) -> SigningView:
    """Sign the document whose digest was shown, with the signer's values. A replay has no second effect.

    A required value that is missing, one that does not fit, and a field that is not this signer's each answer 422.
    """
    if (body.typed_name is None) == (body.image_png is None):
        raise Refused("invalid_request", "Give either `typed_name` or `image_png`.")
    grant = call.grant
    job = decisions.sign(call.services, _job_of_link(call), call.actor, grant.signer_id or "", body, grant)
    return viewing.view(call.services, job, grant, language=body.language)


@route("POST", "/v1/signing/decline", "sign")
def decline(call: Call, body: DeclineRequest) -> SigningView:
    """Decline to sign, which fails the job with `signature_declined`."""
    grant = call.grant
    job = decisions.decline(call.services, _job_of_link(call), call.actor, grant.signer_id or "", body, grant)
    return viewing.view(call.services, job, grant)


@route("GET", "/v1/signing/code", "sign")
def get_code_prompt(call: Call, query: LanguageQuery) -> CodePrompt:
    """Learn where a signer's one-time code goes, and what became of the last one."""
    return codes.prompt(call.services, _unconfirmed_job(call), call.grant, query.language)


@route("POST", "/v1/signing/code", "sign", status=202)
def send_code(call: Call) -> CodePrompt:
    """Mail the signer a one-time code. The one before stops working."""
    return codes.prompt(call.services, codes.ask(call.services, _unconfirmed_job(call), call.grant), call.grant, None)


@route("POST", "/v1/signing/confirm", "sign")
def confirm_code(call: Call, body: CodeRequest) -> Link:
    """Give the one-time code. The answer's token opens the pages for twelve hours."""
    return codes.confirm(call.services, _unconfirmed_job(call), call.grant, body.code, call.base_url)


def _unconfirmed_job(call: Call) -> Job:
    return call.job(call.grant.job_id or "")


def _job_of_link(call: Call) -> Job:
    job = _unconfirmed_job(call)
    codes.require_confirmation(job, call.grant, call.services.now())
    return job

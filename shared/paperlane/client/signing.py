"""A packet's signature request, for its sender and for its signers."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypeAlias

from paperlane.client.transport import Resource, request, route
from paperlane.models.amendments import DeadlineRequest, ReplacementRequest
from paperlane.models.base import Link
from paperlane.models.jobs import JobStatus
from paperlane.models.languages import Language
from paperlane.models.signing import (
    CodePrompt,
    CodeRequest,
    DeclineRequest,
    EnteredValue,
    ProviderReport,
    SignerList,
    SigningPreview,
    SigningPreviewRequest,
    SigningView,
    SignRequest,
)

Values: TypeAlias = Sequence[EnteredValue | Mapping[str, Any]]
"""Each has a `source`, a `field` and a `value`."""


class Signing(Resource):
    """A packet's signature request.

    The calls that take no job's id are the signer's own: they need a client whose key is their link's token.
    """

    def links(self, job_id: str) -> SignerList:
        """Each signer, with their status and link."""
        return self._api.call(SignerList, "GET", route("/v1/jobs/{}/signers", job_id))

    def reissue_link(self, job_id: str, signer_id: str) -> SignerList:
        """Revokes a signer's link, and makes a new one."""
        return self._api.call(SignerList, "POST", route("/v1/jobs/{}/signers/{}/link", job_id, signer_id))

    def revoke_link(self, job_id: str, signer_id: str) -> None:
        self._api.send("DELETE", route("/v1/jobs/{}/signers/{}/link", job_id, signer_id))

    def resend_link(self, job_id: str, signer_id: str) -> SignerList:
        """Mails a signer their link again. The manifest must say `notify`."""
        return self._api.call(
            SignerList, "POST", route("/v1/jobs/{}/signers/{}/mail", job_id, signer_id), repeatable=False
        )

    def replace_signer(
        self, job_id: str, signer_id: str, name: str, email: str | None = None, language: Language | None = None
    ) -> SignerList:
        """Gives the place of a signer who has not signed to this person, with a new link."""
        body = request(ReplacementRequest, name=name, email=email, language=language)
        return self._api.call(SignerList, "PUT", route("/v1/jobs/{}/signers/{}", job_id, signer_id), body)

    def extend(self, job_id: str, deadline: datetime) -> JobStatus:
        """Moves the deadline to a later moment, which must have a time zone."""
        body = request(DeadlineRequest, deadline=deadline)
        return self._api.call(JobStatus, "PUT", route("/v1/jobs/{}/deadline", job_id), body)

    def report(self, job_id: str, signer_id: str, report: ProviderReport | Mapping[str, Any]) -> JobStatus:
        """Passes on an outside provider's word that a signer has signed or declined."""
        path = route("/v1/jobs/{}/signers/{}/signature", job_id, signer_id)
        return self._api.call(JobStatus, "POST", path, request(ProviderReport, **dict(report)))

    def send_code(self) -> CodePrompt:
        """Has the signer mailed a one-time code."""
        return self._api.call(CodePrompt, "POST", "/v1/signing/code", repeatable=False)

    def confirm(self, code: str) -> Link:
        """A link that opens the pages. Go on with a client whose key is its token."""
        return self._api.call(Link, "POST", "/v1/signing/confirm", request(CodeRequest, code=code), repeatable=False)

    def view(self) -> SigningView:
        """What the signer is asked to sign and to fill in, with an image of each page."""
        first, *others = self._api.pages(SigningView, "/v1/signing")
        images = list(first.pages)
        for answer in others:
            images += answer.pages
        return first.model_copy(update={"pages": images, "next": None})

    def preview(
        self,
        values: Values = (),
        *,
        pages: Sequence[int] = (),
        typed_name: str | None = None,
        image_png: bytes | None = None,
        time_zone: str | None = None,
    ) -> SigningPreview:
        """The faults of these values, and up to four pages as they would be signed."""
        mark = _mark(typed_name, image_png)
        body = request(SigningPreviewRequest, values=values, pages=pages, time_zone=time_zone, **mark)
        return self._api.call(SigningPreview, "POST", "/v1/signing/preview", body)

    def sign(
        self,
        document_sha256: str,
        *,
        consent: bool,
        typed_name: str | None = None,
        image_png: bytes | None = None,
        values: Values = (),
        time_zone: str | None = None,
    ) -> SigningView:
        """Signs the document that has this digest, with a typed name or a drawing."""
        own = {"values": values, "time_zone": time_zone, **_mark(typed_name, image_png)}
        body = request(SignRequest, document_sha256=document_sha256, consent=consent, **own)
        return self._api.call(SigningView, "POST", "/v1/signing/sign", body)

    def decline(self, document_sha256: str, reason: str | None = None) -> SigningView:
        body = request(DeclineRequest, document_sha256=document_sha256, reason=reason)
        return self._api.call(SigningView, "POST", "/v1/signing/decline", body)


def _mark(typed_name: str | None, image_png: bytes | None) -> dict[str, str | None]:
    return {"typed_name": typed_name, "image_png": base64.b64encode(image_png).decode() if image_png else None}

"""One call for each kind of job, and the way to every other route."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self, TypedDict, TypeVar, Unpack, cast

from pydantic_core import to_json

from paperlane.client.account import Keys, Policies, Subjects
from paperlane.client.applications import Applications
from paperlane.client.files import FileLike, InputFile, numbered
from paperlane.client.fonts import Fonts
from paperlane.client.jobs import JobFailed, Jobs
from paperlane.client.manifests import ManifestLike, read_manifest
from paperlane.client.outcomes import FillOutcome, OcrOutcome, Outcome, PacketOutcome
from paperlane.client.packets import Packets
from paperlane.client.people import Reviews, UploadLinks
from paperlane.client.signing import Signing
from paperlane.client.templates import Previews, Templates, reference_to, tenant_roles
from paperlane.client.transport import Transport, request
from paperlane.client.webhooks import Webhooks
from paperlane.errors import PaperlaneError, Refused, Transient
from paperlane.models.evidence import PublicKey
from paperlane.models.forms import TemplateSettings
from paperlane.models.jobs import JobStatus, Kind, SearchRequest, SearchResult, SearchResults, TemplateRef
from paperlane.models.stats import Stats
from paperlane.models.templates import TemplateRevision
from paperlane.models.tenants import Identity

R = TypeVar("R", bound=Outcome)

_SEARCH_PAGE_RESULTS = 20
_OUTCOMES: dict[Kind, type[Outcome]] = {"ocr": OcrOutcome, "fill": FillOutcome, "packet": PacketOutcome}


class JobOptions(TypedDict, total=False):
    """What `ocr`, `fill` and `packet` all take."""

    subject: str | None
    """The person whom the documents are about, by which they can be held or erased."""
    reference: str | None
    """An opaque id of your own, echoed in status, lists and webhooks."""
    title: str | None
    """What the console calls the job. It may be personal, and is erased with the job."""
    send_names: bool
    """Also sends the name of each file that is given as a path, for the console to show."""
    idempotency_key: str | None
    """Made for you. Give your own to get the same job after your process has restarted."""
    timeout_seconds: float | None
    on_status: Callable[[JobStatus], None] | None


class Client:
    """A connection to a Paperlane service, which threads may share.

    By default, `url` and `api_key` are PAPERLANE_URL and PAPERLANE_API_KEY.
    `ocr`, `fill` and `packet` return once the job has a result, even one that awaits a person, or raise JobFailed.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout_seconds: float = 60, max_retries: int = 6
    ) -> None:
        url = os.environ.get("PAPERLANE_URL") if url is None else url
        api_key = os.environ.get("PAPERLANE_API_KEY") if api_key is None else api_key
        if not url or not api_key:
            raise Refused("not_configured", "Give `url` and `api_key`, or set PAPERLANE_URL and PAPERLANE_API_KEY.")
        self._api = api = Transport(url, api_key.strip(), timeout_seconds, max_retries)
        self.url = api.url
        self.jobs = Jobs(api)
        self.templates = Templates(api)
        self.packets = Packets(api)
        self.fonts = Fonts(api)
        self.previews = Previews(api)
        self.reviews = Reviews(api)
        self.signing = Signing(api)
        self.upload_links = UploadLinks(api)
        self.applications = Applications(api)
        self.subjects = Subjects(api)
        self.policy = Policies(api)
        self.keys = Keys(api)
        self.webhooks = Webhooks(api)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._api.close()

    def ocr(self, *documents: FileLike, redact: bool = False, **options: Unpack[JobOptions]) -> OcrOutcome:
        """Reads scans, photos and PDFs. Several form one application, and are checked against each other."""
        return self._run(OcrOutcome, "ocr", numbered(documents), redact=redact, **options)

    def fill(
        self,
        form: FileLike | TemplateRevision | TemplateRef,
        rows: FileLike | Mapping[str, Any] | Iterable[Mapping[str, Any]],
        *,
        keep_as: str | None = None,
        settings: TemplateSettings | Mapping[str, Any] | None = None,
        fonts: Sequence[FileLike] = (),
        name_pattern: str | None = None,
        render_every_row: bool = False,
        columns: Mapping[str, str | None] | None = None,
        subject_column: str | None = None,
        **options: Unpack[JobOptions],
    ) -> FillOutcome:
        """Fills the form for each row. One given as a file is kept for this job alone, unless `keep_as` names it.

        `columns` gives the field for a heading, or None to leave its column out. `subject_column` holds each row's
        subject, by which that row alone can be held or erased.
        """
        files = {"rows": _rows_file(rows)}
        with ExitStack() as afterwards:
            if isinstance(form, TemplateRevision | TemplateRef):
                if keep_as or settings or fonts:
                    raise ValueError("A stored template has its own id, settings and fonts.")
            elif keep_as:
                form = self.templates.add(keep_as, form, settings, fonts)
            elif options.get("idempotency_key"):
                raise ValueError("An idempotency key needs a template that lasts. Give `keep_as`.")
            else:
                template_id = f"temporary-{secrets.token_hex(12)}"
                afterwards.push(lambda _, error, __: self._discard(template_id, error))
                form = self.templates.add(template_id, form, settings, fonts, temporary=True)
            members: dict[str, Any] = {
                "template": reference_to(form),
                "packaging": "tar.zst",
                "name_pattern": name_pattern,
            }
            members |= {"columns": columns or {}, "subject_column": subject_column}
            return self._run(FillOutcome, "fill", files, render_every_row=render_every_row, **members, **options)

    def packet(
        self,
        manifest: ManifestLike,
        files: Mapping[str, FileLike] | None = None,
        *,
        corrects: str | None = None,
        **options: Unpack[JobOptions],
    ) -> PacketOutcome:
        """Assembles a packet from its manifest. `files`, by source id, stand in for the manifest's paths."""
        read = read_manifest(manifest, files, roles=self.roles)
        members = {"manifest": read.without_paths(), "corrects": corrects}
        return self._run(PacketOutcome, "packet", read.files, **members, **options)

    def outcome(self, job_id: str, revision: int | None = None) -> Outcome:
        """What any job has committed: by default, its latest revision."""
        job = self.jobs.get(job_id)
        if job.error and not job.revision:
            raise JobFailed(job)
        shape = _OUTCOMES.get(job.kind, Outcome)
        return shape(job, self.jobs.artifacts(job.id, revision))

    def search(self, query: str) -> Iterator[SearchResult]:
        """The `ocr` jobs that hold all these words, in any case and with any accents."""
        body = request(SearchRequest, query=query, limit=_SEARCH_PAGE_RESULTS)
        while True:
            page = self._api.call(SearchResults, "POST", "/v1/search", body)
            yield from page.results
            if not page.next:
                return
            body.next = page.next

    def identity(self) -> Identity:
        """The tenant and scopes of the API key."""
        return self._api.call(Identity, "GET", "/v1/me")

    def roles(self) -> list[str]:
        """What the tenant's policy allows a packet's sources to be filed as."""
        return tenant_roles(self._api)

    def stats(self, days: int = 30) -> Stats:
        """The tenant's figures for this many days, up to today."""
        return self._api.call(Stats, "GET", "/v1/stats", query={"days": days})

    def public_key(self) -> PublicKey:
        """The key with which the service signs evidence and seals packets."""
        return self._api.call(PublicKey, "GET", "/v1/public-key")

    def _run(self, shape: type[R], kind: Kind, files: Mapping[str, InputFile], **members: Any) -> R:
        waiting = {name: members.pop(name, None) for name in ("timeout_seconds", "on_status")}
        accepted = self.jobs.submit(kind, files, **members)
        job = self.jobs.wait(accepted.id, **waiting)
        if job.state not in ("completed", "needs_review", "awaiting_signature"):
            raise JobFailed(job)
        return shape(job, self.jobs.artifacts(job.id, job.revision))

    def _discard(self, template_id: str, error: BaseException | None) -> None:
        """Deletes a temporary template, unless a job that we lost sight of may need it. Then it goes within a day."""
        has_failed_for_good = isinstance(error, PaperlaneError) and not isinstance(error, Transient)
        if error is None or has_failed_for_good:
            with suppress(PaperlaneError):
                self.templates.delete(template_id)


def _rows_file(rows: Any) -> InputFile:
    """The rows as a file: the one that was given, or JSON made from mappings."""
    if isinstance(rows, str | os.PathLike | bytes | bytearray | memoryview | InputFile) or hasattr(rows, "read"):
        return InputFile.of(cast("FileLike", rows))
    listed = [rows] if isinstance(rows, Mapping) else list(rows)
    if not all(hasattr(row, "keys") for row in listed):
        raise TypeError("Each row is a mapping from a field's name to its value.")
    return InputFile(to_json([dict(row) for row in listed]))

"""What a kind makes of a request, and the rules that all kinds share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from paperlane.documents.ocr.version import EngineChoice
from paperlane.errors import Problem, Refused
from paperlane.limits import MAX_FILE_BYTES
from paperlane.media import ACCEPTED_MEDIA_TYPES
from paperlane.models.base import ProblemItem
from paperlane.models.jobs import Input, Kind, TemplateRef
from paperlane.pipelines.order import Options

if TYPE_CHECKING:
    from paperlane.models.extraction_policy import ExtractionPolicy


class Account(Protocol):
    """What a kind may look up about the tenant who asks."""

    @property
    def ocr_engine_name(self) -> EngineChoice: ...

    def extraction_policy(self) -> ExtractionPolicy: ...

    def roles(self) -> Sequence[str]:
        """What a packet's sources may be filed as."""

    def template_sha256(self, template: TemplateRef) -> str:
        """Raises Refused unless the revision is ready."""

    def kind_of(self, job_id: str) -> Kind:
        """Raises NotFound for a job that is not the tenant's."""

    def keyed_hash(self, purpose: str, text: str) -> str:
        """A digest that nobody without the deployment's key can test guesses against."""


@dataclass(frozen=True)
class SignatureRequest:
    signer_ids: Sequence[str]
    in_order: bool
    within_days: int
    notify: bool = False
    needs_code: bool = False


@dataclass(frozen=True)
class Admission:
    """An accepted request, split by where each part may be kept."""

    workflow_version: str
    options: Options
    private: bytes = b""
    """The part of the request that counts as content. It is kept in the bucket."""
    signature_request: SignatureRequest | None = None
    warnings: Sequence[ProblemItem] = ()
    """What the sender should know. They go in the record, so they quote no content."""
    has_row_subjects: bool = False
    """Whether each row is about a subject of its own. The kind must then be able to leave rows out of its result."""


def refuse(code: str, problems: Sequence[Problem]) -> None:
    """Raises Refused if there are any problems. A lone one speaks for itself."""
    if len(problems) == 1:
        raise Refused(problems[0].code, problems[0].detail, problems)
    if problems:
        raise Refused(code, f"There are {len(problems)} problems. Each is listed under `errors`.", problems)


def input_problems(inputs: Sequence[Input]) -> Iterator[Problem]:
    ids = [each.id for each in inputs]
    for index, each in enumerate(inputs):
        if each.bytes > MAX_FILE_BYTES:
            detail = f"A file may have {MAX_FILE_BYTES >> 20} MB. Split it, or scan it at a lower resolution."
            yield Problem("file_too_large", detail, f"/inputs/{index}/bytes")
        if ids.index(each.id) < index:
            yield Problem("duplicate_id", "Give each input its own id.", f"/inputs/{index}/id")


def document_type_problems(inputs: Sequence[Input]) -> Iterator[Problem]:
    for index, each in enumerate(inputs):
        if each.media_type not in ACCEPTED_MEDIA_TYPES:
            detail = f"Send one of: {', '.join(ACCEPTED_MEDIA_TYPES)}."
            yield Problem("unsupported_type", detail, f"/inputs/{index}/media_type")

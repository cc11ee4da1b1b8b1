"""The rules that a packet's manifest must keep, which the client and the service both check."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from paperlane.errors import Problem
from paperlane.limits import MAX_FILE_BYTES, MAX_JOB_PAGES, MAX_PACKET_BYTES
from paperlane.models.base import ProblemItem
from paperlane.models.mail import ADDRESS_ADVICE, mailable
from paperlane.models.packets import MAX_PARTS, Manifest


@dataclass(frozen=True)
class DeclaredInput:
    """What is known of a source's file. `pages` is None until the file has been opened."""

    sha256: str
    bytes: int
    pages: int | None = None


def manifest_problems(
    manifest: Manifest, inputs: Mapping[str, DeclaredInput], roles: Collection[str] | None = None
) -> list[Problem]:
    """Every fault of the manifest at once. `inputs` is keyed by source id.

    `roles` are the tenant's. They are checked once, at admission, so a later change of policy fails no job.
    """
    return [
        *_duplicate_ids([source.id for source in manifest.sources], "sources"),
        *(() if roles is None else role_problems(manifest, roles)),
        *_input_problems(manifest, inputs),
        *_page_problems(manifest, inputs),
        *_duplicate_ids([signer.id for signer in manifest.signers], "signers"),
        *_signer_problems(manifest),
        *_visibility_problems(manifest),
    ]


def _duplicate_ids(ids: list[str], member: str) -> Iterator[Problem]:
    for index, id_ in enumerate(ids):
        first = ids.index(id_)
        if first < index:
            detail = f"This id is already used by /{member}/{first}. Give each its own."
            yield Problem("duplicate_id", detail, f"/{member}/{index}/id")


def role_problems(manifest: Manifest, roles: Collection[str]) -> Iterator[Problem]:
    choices = f"Use one of: {', '.join(roles)}."
    for index, source in enumerate(manifest.sources):
        if not source.role:
            yield Problem("missing_role", f"This source has no role. {choices}", f"/sources/{index}/role")
        elif source.role not in roles:
            yield Problem("unknown_role", f"This role is unknown. {choices}", f"/sources/{index}/role")
    present = {source.role for source in manifest.sources}
    for index, role in enumerate(manifest.required_roles):
        if role not in roles:
            yield Problem("unknown_role", f"This role is unknown. {choices}", f"/required_roles/{index}")
        elif role not in present:
            yield Problem("missing_role", f"No source has the required role {role}.", f"/required_roles/{index}")


def _input_problems(manifest: Manifest, inputs: Mapping[str, DeclaredInput]) -> Iterator[Problem]:
    for index, source in enumerate(manifest.sources):
        declared = inputs.get(source.id)
        if declared is None:
            yield Problem("missing_input", "No file was given for this source.", f"/sources/{index}")
            continue
        if source.sha256 and source.sha256 != declared.sha256.lower():
            detail = "The file's SHA-256 differs from the one stated here."
            yield Problem("digest_mismatch", detail, f"/sources/{index}/sha256")
        if declared.bytes > MAX_FILE_BYTES:
            yield Problem("file_too_large", f"A source may have {MAX_FILE_BYTES >> 20} MB.", f"/sources/{index}")
    if unused := inputs.keys() - {source.id for source in manifest.sources}:
        yield Problem("unused_input", f"No source names {len(unused)} of the files given.", "/sources")
    if sum(declared.bytes for declared in inputs.values()) > MAX_PACKET_BYTES:
        detail = f"The sources may have {MAX_PACKET_BYTES >> 20} MB together. Make several packets."
        yield Problem("packet_too_large", detail, "/sources")


def _total_pages(manifest: Manifest, inputs: Mapping[str, DeclaredInput]) -> int | None:
    """None until every source has been opened."""
    total = 0
    for source in manifest.sources:
        declared = inputs.get(source.id)
        if declared is None or declared.pages is None:
            return None
        total += declared.pages
    return total


def _page_problems(manifest: Manifest, inputs: Mapping[str, DeclaredInput]) -> Iterator[Problem]:
    total = _total_pages(manifest, inputs)
    if total is not None and total > MAX_JOB_PAGES:
        detail = f"The sources have {total} pages, and a packet may have {MAX_JOB_PAGES}."
        yield Problem("too_many_pages", detail, "/sources")
    if len(manifest.archive_split_after_pages) >= MAX_PARTS:
        yield Problem("impossible_split", f"A packet may have {MAX_PARTS} parts.", "/archive_split_after_pages")
        return
    previous = 0
    for index, point in enumerate(manifest.archive_split_after_pages):
        pointer = f"/archive_split_after_pages/{index}"
        if point <= previous:
            yield Problem("impossible_split", "Split points start at 1, and each is above the one before.", pointer)
        elif total is not None and point >= total:
            yield Problem("impossible_split", f"No page follows page {point}: the packet has {total}.", pointer)
        elif point >= MAX_JOB_PAGES:
            yield Problem("impossible_split", f"A packet may have {MAX_JOB_PAGES} pages.", pointer)
        previous = max(previous, point)


def _signer_problems(manifest: Manifest) -> Iterator[Problem]:
    sources = {source.id: source for source in manifest.sources}
    taken: set[tuple[str, str]] = set()
    for number, signer in enumerate(manifest.signers):
        yield from address_problems(manifest, signer.email, f"/signers/{number}/email")
        for kind, index, ref in signer.fields():
            pointer = f"/signers/{number}/{kind}_fields/{index}"
            source = sources.get(ref.source)
            if source is None:
                yield Problem("unknown_source", "No source has this id.", f"{pointer}/source")
            elif not source.is_visible_to(signer.id):
                detail = "The signer is not shown this source. Add them to its `visible_to`."
                yield Problem("source_hidden", detail, f"{pointer}/source")
            elif (ref.source, ref.field) in taken:
                yield Problem(
                    "field_conflict", "This field already takes a signer's mark or entry.", f"{pointer}/field"
                )
            elif (source.values or {}).get(ref.field) not in (None, ""):
                yield Problem("field_conflict", "The source's values already fill this field.", f"{pointer}/field")
            taken.add((ref.source, ref.field))


def address_problems(manifest: Manifest, address: str | None, pointer: str) -> Iterator[Problem]:
    """The faults of a signer's address. One that is to be mailed is held to more."""
    if not manifest.sends_mail:
        if address is not None and "@" not in address[1:-1]:
            yield Problem("invalid_email", "This is not an email address.", pointer)
    elif not address:
        yield Problem("missing_email", "The manifest asks for mail, so each signer needs an `email`.", pointer)
    elif not mailable(address):
        yield Problem("invalid_email", f"This address cannot be mailed. {ADDRESS_ADVICE}", pointer)


def _visibility_problems(manifest: Manifest) -> Iterator[Problem]:
    signer_ids = {signer.id for signer in manifest.signers}
    for number, source in enumerate(manifest.sources):
        for index, signer_id in enumerate(source.visible_to or []):
            if signer_id not in signer_ids:
                yield Problem("unknown_signer", "No signer has this id.", f"/sources/{number}/visible_to/{index}")
    for number, signer in enumerate(manifest.signers):
        if not any(source.is_visible_to(signer.id) for source in manifest.sources):
            yield Problem("source_hidden", "This signer is shown no source at all.", f"/signers/{number}")


def manifest_warnings(manifest: Manifest) -> list[ProblemItem]:
    """What the sender should know of a manifest, though it is accepted."""
    warnings = []
    for number, signer in enumerate(manifest.signers):
        if not signer.signature_fields and not signer.initials_fields:
            detail = f"Signer {signer.id} has no mark on any page, and will appear on the certificate alone."
            warnings.append(ProblemItem(code="signer_without_mark", detail=detail, pointer=f"/signers/{number}"))
    return warnings

"""Flattens the sources, merges them in manifest order, and splits the archive parts."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from paperlane.documents.forms.supplies import Supplies
from paperlane.documents.packets.files import assembled_files
from paperlane.documents.packets.merge.merger import Merger
from paperlane.documents.packets.sources import FlatSource, ReadSource, blaming, prepare
from paperlane.documents.packets.spool import Output, Spool
from paperlane.documents.packets.views import views_of
from paperlane.errors import Problem, Refused
from paperlane.limits import MAX_JOB_PAGES
from paperlane.models.packet_rules import DeclaredInput, manifest_problems
from paperlane.models.packets import (
    MAX_INPUT_PAGES,
    AssemblyRecord,
    Manifest,
    PartRecord,
    Placement,
    Source,
    SourceRecord,
)
from paperlane.models.signatures import Brief

if TYPE_CHECKING:
    from paperlane.documents.packets.signer_fields import SignerFields

ObserveSource = Callable[[str, str, FlatSource], object]
"""Takes a source's id, the digest of its file, and its flat PDF before merging edits that."""


@dataclass(frozen=True)
class Assembly:
    """A packet with its archive parts and views, whose bytes can be read until `assemble` ends."""

    packet: Output
    parts: list[Output]
    views: list[Output]
    record: AssemblyRecord
    briefs: dict[str, Brief]
    """By signer."""

    @property
    def files(self) -> dict[str, Output]:
        """The packet, then its parts, then its views, by name."""
        names = [file.name for file in assembled_files(self.record)]
        return dict(zip(names, [self.packet, *self.parts, *self.views], strict=True))


@contextmanager
def assemble(
    manifest: Manifest, read_source: ReadSource, observe: ObserveSource | None = None, supplies: Supplies | None = None
) -> Iterator[Assembly]:
    """Makes the packet and its parts. The same manifest and files always give the same bytes.

    Raises Refused for bad input.
    """
    _refuse([problem for problem in manifest_problems(manifest, {}) if problem.code != "missing_input"])
    with closing(Spool()) as spool:
        assembler = _Assembler(manifest, spool, observe, supplies or Supplies())
        for index, source in enumerate(manifest.sources):
            assembler.add(index, source, read_source(source.id))
        yield assembler.finish()


def check_manifest(manifest: Manifest, inputs: Mapping[str, DeclaredInput]) -> None:
    """Raises Refused, with every fault, unless the manifest is sound and fits these files."""
    _refuse(manifest_problems(manifest, inputs))


def _refuse(problems: list[Problem]) -> None:
    if problems:
        raise Refused("invalid_manifest", "The manifest has faults. Correct each one listed.", problems)


class _Assembler:
    """One packet while its sources are added, with the record of where each went."""

    def __init__(self, manifest: Manifest, spool: Spool, observe: ObserveSource | None, supplies: Supplies) -> None:
        self._manifest = manifest
        self._observe = observe
        self._supplies = supplies
        # The last part's end is not known until the last source is read.
        self._merger = Merger(self._part_ranges(MAX_JOB_PAGES), spool)
        self._views = views_of(manifest, spool)
        self._inputs: dict[str, DeclaredInput] = {}
        self._sources: list[SourceRecord] = []
        self._placements: list[Placement] = []
        self._briefs = {signer.id: Brief() for signer in manifest.signers}

    def add(self, index: int, source: Source, data: bytes) -> None:
        pages_before = self._merger.page_count
        sha256 = hashlib.sha256(data).hexdigest()
        with blaming(index), prepare(self._manifest, source, data, self._supplies) as flat:
            page_count = len(flat.pdf.pages)
            if pages_before + page_count > MAX_JOB_PAGES:
                raise Refused("too_many_pages", f"A packet may have {MAX_JOB_PAGES} pages. Make several packets.")
            if self._manifest.signers:
                from paperlane.documents.packets.drawable import require_drawable_source  # It loads PDFium.

                require_drawable_source(sha256, flat)
            if self._observe:
                self._observe(source.id, sha256, flat)
            signed_original = data if flat.was_signed else None
            self._merger.add(source.id, source.title or source.id, flat, signed_original)
            for view in self._views:
                view.add(source, flat.data, signed_original)
        self._inputs[source.id] = DeclaredInput(sha256, len(data), page_count)
        if flat.asked:
            self._note_asked(flat.asked, pages_before)
        self._sources.append(
            SourceRecord(
                id=source.id,
                role=source.role,
                sha256=sha256,
                first_page=pages_before + 1,
                last_page=pages_before + page_count,
                filled=bool(source.values),
                original_embedded=flat.was_signed,
            )
        )

    def _note_asked(self, asked: SignerFields, pages_before: int) -> None:
        for place in asked.placements:
            self._placements.append(place.model_copy(update={"page": pages_before + place.page}))
        for signer_id, brief in asked.briefs.items():
            self._briefs[signer_id].placed |= brief.placed
            self._briefs[signer_id].dates += brief.dates
            self._briefs[signer_id].inputs += [each.renumbered(pages_before.__add__) for each in brief.inputs]
        inputs = [each for brief in self._briefs.values() for each in brief.inputs]
        if len({place.page for each in inputs for place in each.boxes}) > MAX_INPUT_PAGES:
            raise Refused("too_many_pages", f"Signers may fill in {MAX_INPUT_PAGES} pages. Make several packets.")

    def finish(self) -> Assembly:
        manifest, merger = self._manifest, self._merger
        check_manifest(manifest, self._inputs)
        merger.share_repeats()
        identity = " ".join([manifest.digest(), *(source.sha256 for source in self._sources)]).encode()
        ranges = self._part_ranges(merger.page_count)
        packet = merger.write(range(merger.page_count), identity)
        parts = [merger.write(pages, identity) for pages in ranges] if len(ranges) > 1 else [packet]
        views = [view.finish() for view in self._views]
        record = AssemblyRecord(
            manifest_sha256=manifest.digest(),
            packet_sha256=packet.sha256,
            packet_bytes=packet.size,
            pages=merger.page_count,
            sources=self._sources,
            parts=[
                PartRecord(first_page=pages.start + 1, last_page=pages.stop, sha256=part.sha256)
                for pages, part in zip(ranges, parts, strict=True)
            ],
            signer_ids=[signer.id for signer in manifest.signers],
            placements=self._placements,
            views=[entry for _, entry in views],
        )
        return Assembly(packet, parts, [file for file, _ in views], record, self._briefs)

    def _part_ranges(self, page_count: int) -> list[range]:
        ends = [0, *self._manifest.archive_split_after_pages, page_count]
        return [range(start, stop) for start, stop in pairwise(ends)]

"""Runs a kind's tasks in this process, with a folder for storage. No AWS library is loaded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paperlane.documents.ocr.version import EngineChoice
from paperlane.errors import NotFound, PaperlaneError, Refused
from paperlane.models.evidence import sha256_hex
from paperlane.models.jobs import InputStatus, JobRequest, Kind, TemplateRef
from paperlane.models.languages import Language
from paperlane.models.packets import ROLES
from paperlane.pipelines.context import Context, Proposal, SealKey
from paperlane.pipelines.folder import FolderStorage, Readable
from paperlane.pipelines.kinds import input_problem, plan_of, run_task
from paperlane.pipelines.order import WorkOrder
from paperlane.pipelines.tasks import Task

if TYPE_CHECKING:
    from paperlane.documents.ocr.engines import Engine
    from paperlane.models.extraction_policy import ExtractionPolicy

Spread = Callable[[Callable[[int], Any], Sequence[int]], AbstractContextManager[Iterator[Any]]]
"""Calls a function with each number, side by side if it can, and gives the results in order."""

LOCAL_TEMPLATE = TemplateRef(id="local", revision=1)
"""What a direct request calls the one template that it brings."""


@dataclass(frozen=True)
class ThisMachine:
    """The account and the facilities of a direct run: the default policy, the bundled engine and no seal."""

    template: Mapping[str, bytes] = field(default_factory=dict)
    ocr_engine_name: EngineChoice = "local"
    fonts: Sequence[bytes] = ()
    """They stand in for a tenant's."""

    def extraction_policy(self) -> ExtractionPolicy:
        from paperlane.models.extraction_policy import ExtractionPolicy

        return ExtractionPolicy()

    def roles(self) -> Sequence[str]:
        return ROLES

    def template_sha256(self, template: TemplateRef) -> str:
        return sha256_hex("".join(map(sha256_hex, self.template.values())).encode())

    def template_files(self, template: TemplateRef) -> dict[str, bytes]:
        return dict(self.template)

    def tenant_fonts(self) -> Sequence[bytes]:
        return self.fonts

    def kind_of(self, job_id: str) -> Kind:
        raise NotFound("job_not_found", "There are no jobs without a stack.")

    def keyed_hash(self, purpose: str, text: str) -> str:
        """No record is kept, so nothing needs hiding."""
        return text

    def ocr_engine(self) -> Engine:
        from paperlane.documents.ocr.engines import local_engine

        return local_engine()

    def second_reader(self) -> None:
        return None

    def consent_text(self) -> dict[Language, str]:
        return {}

    def seal_key(self) -> SealKey | None:
        return None


def in_turn(work: Callable[[int], Any], numbers: Sequence[int]) -> AbstractContextManager[Iterator[Any]]:
    return nullcontext(map(work, numbers))


@dataclass(frozen=True)
class DirectRun:
    """One job, start to end, under the same limits and checks as on a stack."""

    folder: Path
    machine: ThisMachine = field(default_factory=ThisMachine)
    spread: Spread = in_turn
    workers: int = 1
    """How many tasks `spread` runs at once."""
    on_progress: Callable[[int, int], object] = lambda done, total: None
    """Told how many of the tasks known so far are done."""

    def run(self, request: JobRequest, sources: Sequence[Readable]) -> Proposal:
        """`sources` are the request's inputs, in order. The result's artifacts are files in the folder."""
        plan = plan_of(request.kind)
        admission = plan.admit(request, self.machine)
        inputs = [InputStatus(**each.model_dump(), received=True) for each in request.inputs]
        if plan.inputs_are_documents:
            _count_pages(inputs, sources)
        counts: Counter[str] = Counter()
        order = WorkOrder(
            kind=request.kind,
            inputs=inputs,
            options=admission.options,
            counts=counts,
            received_on=datetime.now(UTC).date(),
            is_direct=True,
            workers=self.workers,
        )
        plan.check_inputs(order, lambda: admission.private)

        def context_of(task: Task) -> Context:
            return Context(order, task, FolderStorage(self.folder, task, sources, admission.private), self.machine)

        done = 0
        for stage in plan.stages(order):
            total = done + len(stage)
            for counted in self._run_stage([context_of(task) for task in stage]):
                counts.update(counted)
                done += 1
                self.on_progress(done, total)
        proposal = run_task(context_of(plan.final_task(order)))
        assert proposal
        return proposal

    def _run_stage(self, contexts: Sequence[Context]) -> Iterator[Counter[str]]:
        def work(index: int) -> Counter[str]:
            with _failing_alone(contexts[index].task.input_index):
                run_task(contexts[index])
            return contexts[index].counts

        with self.spread(work, range(len(contexts))) as results:
            yield from results


def _count_pages(inputs: Sequence[InputStatus], sources: Sequence[Readable]) -> None:
    from paperlane.documents.intake import inspect_document

    for index, (declared, source) in enumerate(zip(inputs, sources, strict=True)):
        try:
            with _failing_alone(index):
                declared.pages = inspect_document(source.read(), declared.media_type, parse_all=False).pages
        except Refused as error:
            raise Refused(error.code, error.message, [input_problem(error, index)]) from None


@contextmanager
def _failing_alone(input_index: int | None) -> Iterator[None]:
    """As in a worker, a file that trips up a library does not take the other files' jobs with it."""
    try:
        yield
    except (PaperlaneError, OSError):
        raise
    except Exception as cause:
        if input_index is None:
            raise
        error = PaperlaneError("internal_error", f"The file could not be processed ({type(cause).__name__}).")
        error.problems = (input_problem(error, input_index),)
        raise error from cause

"""The light half of a pipeline: what a kind accepts, which tasks it has, and how long its files are kept."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar, Generic, Literal, TypeVar

from paperlane.errors import Refused
from paperlane.models.jobs import BaseJobRequest, RetentionClass
from paperlane.models.retention import Retention
from paperlane.pipelines.admission import Account, Admission, input_problems, refuse
from paperlane.pipelines.order import WorkOrder
from paperlane.pipelines.tasks import Task

RequestT = TypeVar("RequestT", bound=BaseJobRequest)


class Plan(ABC, Generic[RequestT]):
    """All that the lifecycle asks of a kind. It loads no document library."""

    queue: ClassVar[Literal["ocr", "pdf"]] = "pdf"
    """Which workers have the libraries for its tasks."""
    inputs_are_documents: ClassVar[bool] = True
    """Whether each input must be a whole PDF or image."""
    source_class: ClassVar[RetentionClass] = "data"
    """The clock that its inputs are on."""
    may_need_review: ClassVar[bool] = False

    def admit(self, request: RequestT, account: Account) -> Admission:
        """Raises Refused, with every problem that can be seen before any upload."""
        problems = list(input_problems(request.inputs))
        try:
            admission = self.read_request(request, account)
        except Refused as error:
            if not problems:
                raise
            problems += [each for each in error.problems if each.code != "file_too_large"]
        refuse("invalid_inputs", problems)
        return admission

    @abstractmethod
    def read_request(self, request: RequestT, account: Account) -> Admission:
        """The kind's own part of `admit`."""

    @abstractmethod
    def stages(self, order: WorkOrder) -> Iterator[list[Task]]:
        """The tasks before the final one. A stage is asked for only once those before it are done."""

    @abstractmethod
    def final_task(self, order: WorkOrder) -> Task:
        """The task that proposes the revision's result."""

    def is_small(self, order: WorkOrder) -> bool:
        """Whether sharing a stage's tasks among workers would take about as long as doing them in turn."""
        return False

    def check_inputs(self, order: WorkOrder, private_request: Callable[[], bytes]) -> None:
        """Raises Refused for what can be seen once every input's pages are counted."""

    def subject(self, request: RequestT) -> str | None:
        """Whom the job is about."""
        return request.subject

    def corrected_job(self, request: RequestT) -> str | None:
        """The id of an earlier job that this one is to replace."""
        return None

    def completed_days(self, policy: Retention) -> float | None:
        """How long a completed job is kept. None means until it is erased."""
        return policy.data_days

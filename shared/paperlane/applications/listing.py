"""A tenant's applications. No list of them is stored: it is worked out from the list of `ocr` jobs."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pydantic import BaseModel

from paperlane.applications import grouping
from paperlane.errors import Gone
from paperlane.jobs import views
from paperlane.models.application_list import ApplicationEntry, ApplicationList, ApplicationState, ApplicationStatus
from paperlane.models.applications import Person
from paperlane.models.results import FieldValue
from paperlane.records import artifacts, content, names, store
from paperlane.records.record import Job, moment
from paperlane.records.states import RUNNING
from paperlane.service.services import Services

MAX_JOBS_A_PAGE = 300
"""How many jobs one request looks through. It then answers with a short page."""
MAX_NAMING_BYTES = 2 << 20
"""A larger result is not fetched just for a name."""


class _People(BaseModel):
    people: list[Person] = []


class _Named(BaseModel):
    """The parts of a result that name people. One from version 0.2.0 has only its fields."""

    fields: dict[str, FieldValue] = {}
    application: _People = _People()


def list_applications(services: Services, tenant: str, limit: int, after: str | None) -> ApplicationList:
    """One page of applications, the one with the newest job first."""
    listed = store.listed_ids(services, store.list_name(tenant, "kind", "ocr"), after=after)
    job_ids, cursor = views.first_page(listed, MAX_JOBS_A_PAGE)
    groups: list[list[Job]] = []
    seen = set()
    last_listed = None
    for job in store.find_many(services, job_ids):
        if not grouping.is_live(job, services.now()) or grouping.group_of(job) in seen:
            continue
        if len(groups) == limit:
            cursor = last_listed
            break
        seen.add(grouping.group_of(job))
        jobs = grouping.live_jobs_with(services, job)
        is_on_an_earlier_page = after is not None and any(each.id >= after for each in jobs)
        if jobs and not is_on_an_earlier_page:
            groups.append(jobs)
            last_listed = job.id
    with ThreadPoolExecutor(names.READING_THREADS) as pool:
        return ApplicationList(applications=list(pool.map(partial(entry_of, services), groups)), next=cursor)


def find_by_subject(services: Services, tenant: str, subject: str) -> ApplicationList:
    """The subject's application, in a list of one or none."""
    jobs = grouping.live_jobs_of_subject(services, tenant, subject)
    return ApplicationList(applications=[entry_of(services, jobs)] if jobs else [])


def jobs_of(services: Services, job: Job) -> list[Job]:
    """The jobs of this job's application, oldest first. Raises Gone if it has none left."""
    jobs = grouping.live_jobs_with(services, job)
    if not jobs:
        raise Gone("erased" if job.erasure else "expired", "The application has been erased, or has expired.")
    return jobs


def status_of(services: Services, jobs: Sequence[Job]) -> ApplicationStatus:
    statuses = [views.status(services, job) for job in jobs]
    for status, job_names in zip(statuses, names.read_many(services, jobs), strict=True):
        status.names = job_names
    return ApplicationStatus(**dict(entry_of(services, jobs)), jobs=statuses)


def entry_of(services: Services, jobs: Sequence[Job]) -> ApplicationEntry:
    """The application that these jobs, oldest first, are."""
    read = [job for job in jobs if job.revisions and not _is_set_aside(job)]
    return ApplicationEntry(
        id=jobs[0].id,
        title=_given_title(services, jobs) or _names_shown(services, read),
        reference=next((job.reference for job in jobs if job.reference), None),
        state=_state(jobs, read),
        findings_to_review=_findings_to_review(services, read),
        files=sum(len(job.inputs) for job in read),
        updated_at=moment(jobs[-1].created_at),
        held=any(job.subject_on_hold for job in jobs),
    )


def _is_set_aside(job: Job) -> bool:
    is_rejected = job.error is not None and job.error.code == "rejected_in_review"
    return is_rejected or job.state == "cancelled"


def _state(jobs: Sequence[Job], read: Sequence[Job]) -> ApplicationState:
    states = {job.state for job in jobs}
    if states.intersection(RUNNING):
        return "reading"
    if "needs_review" in states:
        return "needs_review"
    if read:
        return "ready"
    return "awaiting_upload" if "awaiting_upload" in states else "not_read"


def _findings_to_review(services: Services, read: Sequence[Job]) -> list[str]:
    if len(read) < 2:
        return []
    # A list of single jobs should not wait for the checks to load.
    from paperlane.review.applications import codes_to_review

    return codes_to_review(services, read)


def _given_title(services: Services, jobs: Sequence[Job]) -> str | None:
    given = (names.read(services, job) for job in jobs)
    return next((each.title for each in given if each and each.title), None)


def _names_shown(services: Services, read: Sequence[Job]) -> str | None:
    """The people in the first job that was read."""
    if not read:
        return None
    with suppress(Gone):  # It was erased after it was listed.
        manifest = artifacts.load_manifest(services, read[0])
        result_names = {f"{each.id}.json" for each in read[0].inputs}
        smallest = min((each for each in manifest.artifacts if each.name in result_names), key=lambda each: each.bytes)
        if smallest.bytes <= MAX_NAMING_BYTES:
            named = _Named.model_validate_json(content.read(services, read[0], smallest.key))
            people = ", ".join(person.name for person in named.application.people if person.name)
            return people or (named.fields["name"].value if "name" in named.fields else None)
    return None

"""Commands about the jobs that a deployment holds."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import Any

import click

from paperlane.cli import console
from paperlane.cli.connecting import deployment
from paperlane.cli.declaring import Group, command, limit_option, out_option, subject_option

UNKNOWN_SUBJECT = "No job was found for this subject. Check its spelling: it must match exactly."

_job = click.argument("job_id", metavar="JOB")


@click.group(cls=Group)
def jobs() -> None:
    """List, inspect, download, correct, retry and cancel jobs.

    \b
    Examples:
      paperlane jobs list --state failed
      paperlane jobs show JOB
      paperlane jobs download JOB --out results
    """


@jobs.command("list")
@click.option("--state", help="Such as queued, needs_review, completed or failed.")
@click.option("--kind", help="Such as ocr, fill or packet.")
@subject_option
@click.option("--reference", help="Your own id of the job.")
@limit_option
def list_jobs(limit: int, **filters: Any) -> None:
    """List jobs, newest first."""
    from typing import get_args

    from paperlane.cli.operations.timeline import when
    from paperlane.models.jobs import KINDS, State

    # Not click's choices, which would load pydantic for every command's help.
    for name, choices in {"state": get_args(State), "kind": KINDS}.items():
        if filters[name] not in (None, *choices):
            raise click.UsageError(f"--{name} takes one of: {', '.join(choices)}.")
    found = list(islice(deployment().jobs.list(**filters), limit))
    rows = [
        (job.id, job.kind, job.state, when(job.created_at), job.reference, job.error and job.error.code)
        for job in found
    ]
    headers = ("Job", "Kind", "State", "Created (UTC)", "Reference", "Error")
    console.show({"jobs": found}, *console.table(headers, rows, "No jobs."))


@jobs.command()
@_job
def show(job_id: str) -> None:
    """Show what a job waits for, and its timeline. It shows no content."""
    from paperlane.cli.operations.timeline import describe, explain

    client = deployment()
    job = client.jobs.get(job_id)
    events = list(client.jobs.events(job_id))
    console.show({"job": job, "explanation": explain(job), "events": events}, *describe(job, events))


@jobs.command()
@_job
@out_option
@click.option("--revision", type=click.IntRange(1), help="By default, the latest.")
def download(job_id: str, out: Path, revision: int | None) -> None:
    """Download a job's outputs and evidence."""
    from paperlane.cli.documents import download

    download.run(deployment(), job_id, out, revision)


@jobs.command()
@_job
@click.argument("values", nargs=-1, metavar="[FIELD=VALUE...]")
@click.option("--type", "document_type", metavar="TYPE", help="Set the document's type, such as pay_stub.")
@click.option("--input", "input_id", default="", metavar="ID", help="Such as file-2, where the job has several files.")
@click.option("--document", type=click.IntRange(0), default=0, help="Its index in the file's `documents`, from 0.")
@click.option("--reason", help="Kept with the correction.")
def correct(
    job_id: str, values: tuple[str, ...], document_type: str | None, input_id: str, document: int, reason: str | None
) -> None:
    """Correct or add values, or set a document's type, as a new revision.

    The job is completed, or waits for review. Its other values are recorded as confirmed.
    FIELD= with no value says that the document does not show that field.

    \b
    Examples:
      paperlane jobs correct JOB gross_pay=2400.00
      paperlane jobs correct JOB --input file-2 --type benefit_letter monthly_amount=1250
    """
    from paperlane.client.jobs import JobFailed
    from paperlane.models.results import TYPE_FIELD

    if not (values or document_type) or not all("=" in each for each in values):
        raise click.UsageError("Give FIELD=VALUE, --type, or both.")
    changes = [each.split("=", 1) for each in values]
    if document_type:
        changes.append([TYPE_FIELD, document_type])
    corrections = [
        {"input": input_id, "document": document, "field": field, "value": value or None} for field, value in changes
    ]
    client = deployment()
    client.reviews.decide(job_id, client.jobs.get(job_id).revision, "correct", corrections, reason)
    job = client.jobs.wait(job_id)
    if job.state != "completed":
        raise JobFailed(job)
    console.show(job, f"{job.id} is corrected, as revision {job.revision}.")


@jobs.command()
@_job
def retry(job_id: str) -> None:
    """Run a failed or quarantined job again."""
    job = deployment().jobs.retry(job_id)
    console.show(job, f"{job.id} is {job.state}.")


@jobs.command()
@_job
def cancel(job_id: str) -> None:
    """Cancel a job that has not ended."""
    job = deployment().jobs.cancel(job_id)
    console.show(job, f"{job.id} is {job.state}.")


@command()
@click.argument("words", nargs=-1, required=True)
@limit_option
def search(words: tuple[str, ...], limit: int) -> None:
    """Find documents by their words, ignoring case and accents.

    \b
    Example:
      paperlane search harbor bakery
    """
    results = list(islice(deployment().search(" ".join(words)), limit))
    rows = []
    for result in results:
        for match in result.matches:
            snippet = " ".join(match.snippet.split())
            rows.append((result.job_id, result.reference, match.input, match.page, snippet))
    headers = ("Job", "Reference", "Input", "Page", "Text")
    console.show({"results": results}, *console.table(headers, rows, "No matches."))


@command()
@subject_option
def application(subject: str | None) -> None:
    """Show who earns what, over all of a subject's documents.

    \b
    Example:
      paperlane application --subject app-7
    """
    from paperlane.cli.documents.application import describe
    from paperlane.documents.application.phrasing import FileNames

    if not subject:
        raise click.UsageError("Give --subject.")
    client = deployment()
    found = client.subjects.application(subject)
    file_names: FileNames = {
        (job_id, input_id): name
        for job_id in found.jobs
        if (names := client.jobs.get(job_id, names=True).names)
        for input_id, name in names.files.items()
    }
    if not (found.jobs or found.pending_jobs):
        console.note(UNKNOWN_SUBJECT)
    covered = (
        f"This covers {console.count(len(found.documents), 'document')} in {console.count(len(found.jobs), 'job')}."
    )
    pending = f" {console.count(len(found.pending_jobs), 'job')} still to be read." if found.pending_jobs else ""
    console.show(found, *describe(found, file_names), covered + pending)


@command()
@_job
def replay(job_id: str) -> None:
    """Rebuild a job's outputs, and compare digests.

    It fills the forms, or assembles the unsigned packet, from the sources that the job has kept.

    \b
    Example:
      paperlane replay JOB
    """
    from paperlane.cli.documents import replay

    replay.run(deployment(), job_id)


COMMANDS = [jobs, search, application, replay]

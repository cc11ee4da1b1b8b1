"""`--direct`: a job's own pipeline, run in this process."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from paperlane.cli.console import Advance
from paperlane.cli.documents.cores import CORES, in_processes
from paperlane.cli.documents.outputs import Staged
from paperlane.cli.documents.progress import KNOWN_TASKS_SHARE
from paperlane.client.files import InputFile, as_inputs
from paperlane.client.ledger import Draft
from paperlane.client.reading import shape_problems
from paperlane.errors import Refused
from paperlane.models.jobs import AnyRequest, FillRequest
from paperlane.models.sheets import BAD_ROWS
from paperlane.pipelines.context import Proposal
from paperlane.pipelines.direct import LOCAL_TEMPLATE, DirectRun, Spread, ThisMachine, in_turn


def run_directly(
    shape: type[AnyRequest],
    members: Mapping[str, Any],
    files: Mapping[str, InputFile],
    staged: Staged,
    advance: Advance = lambda share: None,
    spread: Spread = in_turn,
    machine: ThisMachine | None = None,
) -> Proposal:
    """Stages the outputs of the request that has these members and these inputs."""
    try:
        request = shape.model_validate({**members, "inputs": as_inputs(files)})
    except ValidationError as error:
        raise Refused("invalid_request", "The request has faults.", shape_problems(error)) from None

    def on_progress(done: int, total: int) -> None:
        if total > 1:  # A lone first task says nothing of how many follow.
            advance(KNOWN_TASKS_SHARE * done / total)

    with tempfile.TemporaryDirectory(dir=staged.folder.parent, ignore_cleanup_errors=True) as folder:
        run = DirectRun(Path(folder), machine or ThisMachine(), spread, CORES, on_progress)
        proposal = run.run(request, list(files.values()))
        for artifact in proposal.artifacts:
            if artifact.role == "output" or artifact.name == BAD_ROWS:
                path = Path(artifact.key).replace(staged.folder / artifact.name)
                staged.drafts[artifact.name] = Draft(path, artifact.sha256)
    advance(1)
    return proposal


def with_template(files: Mapping[str, bytes]) -> ThisMachine:
    """A place to fill a template, which is checked as a stack checks a new one."""
    from paperlane.pipelines.fill.template import accepted, places_of

    machine = ThisMachine(files)
    template = accepted(machine.template_sha256(LOCAL_TEMPLATE), files)
    return ThisMachine({**files, **places_of(template)})


def fill_directly(
    machine: ThisMachine, rows: InputFile, members: Mapping[str, Any], staged: Staged, advance: Advance
) -> Proposal:
    """Stages the forms and the report. `members` are those of a fill request, less its template."""
    members = {"kind": "fill", "template": LOCAL_TEMPLATE, **members}
    return run_directly(FillRequest, members, {"rows": rows}, staged, advance, in_processes, machine)

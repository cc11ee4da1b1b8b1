"""A throwaway kind of job, added to a copy of the package as the architecture page says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import paperlane
from paperlane.errors import Refused
from tests.harness import deployed
from tests.web.conftest import browser  # noqa: F401
from tests.web.visitor import Visitor

REQUEST = """
class ShoutRequest(BaseJobRequest):
    kind: Literal["shout"]
    ending: str = ""


AnyRequest = ShoutRequest | """

PLAN = """
from paperlane.pipelines.admission import Admission
from paperlane.pipelines.order import Options
from paperlane.pipelines.plan import Plan
from paperlane.pipelines.tasks import Task


class ShoutPlan(Plan):
    inputs_are_documents = False

    def read_request(self, request, account):
        return Admission("shout-1", Options(), private=request.ending.encode())

    def stages(self, order):
        yield [Task("shout", index) for index in range(len(order.inputs))]

    def final_task(self, order):
        return Task("gather", is_final=True)


PLAN = ShoutPlan()
"""

WORK = """
from paperlane.pipelines.context import Proposal, StoredFiles
from paperlane.pipelines.shout.plan import PLAN


def shout(context):
    text = context.storage.source(context.input_index).upper() + context.storage.request()
    name = context.order.inputs[context.input_index].id
    context.save_result(StoredFiles(artifacts=[context.store(f"{name}.txt", text, "text/plain")]))


def gather(context):
    (tasks,) = PLAN.stages(context.order)
    return Proposal("completed", context.files_of(tasks))


STAGES = {"shout": shout, "gather": gather}
"""

SDK_PROGRAM = """
from paperlane import Client

with Client() as client:
    job = client.jobs.submit("shout", {"a": b"one", "b": b"two"}, ending="!")
    client.jobs.wait(job.id)
    client.outcome(job.id).save("saved")
    print(job.id)
"""


def add_kind(package):
    models = package / "models/jobs.py"
    source = models.read_text().replace("\nKind = Literal[", '\nKind = Literal["shout", ')
    models.write_text(source.replace("\nAnyRequest = ", REQUEST))
    (pipeline := package / "pipelines/shout").mkdir()
    for name, text in {"__init__": "", "plan": PLAN, "work": WORK}.items():
        (pipeline / f"{name}.py").write_text(text)


@pytest.fixture(scope="module")
def extended_api(tmp_path_factory):
    """A tenant of a stack that runs the copy. Processes that the tests start run it too."""
    root = tmp_path_factory.mktemp("extended")
    add_kind(shutil.copytree(Path(paperlane.__file__).parent, root / "paperlane"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(root))
        with deployed(enforce_iam=True) as deployment, deployment.new_tenant() as api:
            yield api


@pytest.fixture
def python(extended_api, tmp_path):
    environment = os.environ | {"PAPERLANE_URL": extended_api.url, "PAPERLANE_API_KEY": extended_api.api_key}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    return run


def test_it_runs_and_is_erased_over_http(extended_api):
    job = extended_api.run({"a": b"one", "b": b"two"}, "shout", ending="?")
    assert job["state"] == "completed"
    assert extended_api.download(job["id"]) == {"a.txt": b"ONE?", "b.txt": b"TWO?"}
    extended_api.ok("DELETE", f"/v1/jobs/{job['id']}")
    extended_api.wait(job["id"], "erased")


def test_the_sdk_runs_it_and_the_command_line_lists_and_verifies_it(python, extended_api, tmp_path):
    other_id = extended_api.submit_fill([{}])
    job_id = python("-c", SDK_PROGRAM)
    assert (tmp_path / "saved/a.txt").read_bytes() == b"ONE!"

    listed = json.loads(python("-m", "paperlane", "jobs", "list", "--kind", "shout", "--json"))["jobs"]
    assert listed[0]["id"] == job_id and other_id not in [job["id"] for job in listed]
    python("-m", "paperlane", "jobs", "download", job_id, "--out", "out")
    (verified,) = json.loads(python("-m", "paperlane", "verify", "out", "--json"))["jobs"]
    assert (verified["kind"], verified["outputs"]) == ("shout", 2)


def test_the_console_filters_by_it_and_shows_its_files(extended_api, browser):  # noqa: F811
    job_id = extended_api.run(b"three", "shout")["id"]
    visitor = Visitor(browser, extended_api.url)
    visitor.page.goto(f"/#key={extended_api.api_key}")
    visitor.link("Jobs").click()
    with visitor.page.expect_response(lambda response: "kind=shout" in response.url):
        visitor.field("Kind").select_option(label="Shout")
    visitor.link(job_id).click()
    with visitor.page.expect_download() as download:
        visitor.button("Download a.txt").click()
    assert download.value.path().read_bytes() == b"THREE"
    assert not visitor.leave()


def test_an_sdk_without_it_names_the_kinds_that_it_has(extended_api):
    client = paperlane.Client(extended_api.url, extended_api.api_key)
    with client, pytest.raises(Refused, match="ocr, fill, packet"):
        client.jobs.create("shout", {"a": b"one"})

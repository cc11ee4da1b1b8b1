"""Whatever happens to an execution, or to the whole stack, the job record carries on."""

import json

import pytest

from bench.campaign import campaign
from bench.campaign_checks import PROMISES
from bench.campaign_client import STUCK_AFTER_SECONDS
from bench.campaign_jobs import MIX
from paperlane.aws.executions import execution_arn
from paperlane.records import store
from tests.harness import Api, deployed, eventually
from tests.operations.crash import NOTE, kill_mid_work


def assert_done_once(deployment, api, job_id):
    api.wait(job_id, "completed")
    eventually(lambda: deployment.stack.sweep({"job_ids": [job_id]}) and is_clean(deployment, job_id))
    assert len(api.events(job_id, "committed")) == 1
    assert api.download(job_id)


def is_clean(deployment, job_id):
    return all(key.startswith("jobs/") for key in deployment.keys(job_id))


class Console:
    """What an admin can do to a job's first execution in the Step Functions console."""

    def __init__(self, deployment, job_id):
        self.client, self.machine = (
            deployment.session.client("stepfunctions"),
            deployment.stack.outputs["StateMachineArn"],
        )
        self.first = execution_arn(self.machine, f"{job_id}-1")

    def stop(self):
        self.client.stop_execution(executionArn=self.first)

    def start_again(self):
        state = self.client.describe_execution(executionArn=self.first)["input"]
        return self.client.start_execution(stateMachineArn=self.machine, input=state)["executionArn"]

    def ended(self, arn):
        eventually(lambda: self.client.describe_execution(executionArn=arn)["status"] != "RUNNING")
        return self.client.describe_execution(executionArn=arn)


MOMENTS = {
    "reading": {"operation": "GetObject", "function": "ocr_worker", "body": "/sources/"},
    "verifying": {"operation": "PutObject", "function": "ocr_worker", "body": "/manifest"},
    "committing": {"operation": "Sign", "function": "workflow"},
}


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("action", ["stop", "start again", "both"])
def test_an_admin_stops_or_repeats_an_execution(api, deployment, moment, action):
    held = deployment.faults.hold(**MOMENTS[moment])
    job_id = api.submit(NOTE)
    held.wait()
    console = Console(deployment, job_id)
    if action != "start again":
        console.stop()
    second = console.start_again() if action != "stop" else console.first
    held.release()
    eventually(lambda: deployment.stack.sweep({"job_ids": [job_id]}) and api.job(job_id)["state"] == "completed")
    console.ended(second)
    assert_done_once(deployment, api, job_id)
    assert [event["detail"]["task"] for event in api.events(job_id, "leased")] == ["read-0-1-1"]


@pytest.mark.parametrize("state", ["completed", "erased"])
def test_repeating_the_execution_of_a_job_that_has_ended_changes_nothing(api, deployment, state):
    job_id = deployment.settled(api.run(NOTE)["id"]).id
    if state == "erased":
        api.ok("DELETE", f"/v1/jobs/{job_id}")
        api.wait(job_id, "erased")
    before, console = (api.events(job_id), deployment.keys(job_id)), Console(deployment, job_id)
    assert json.loads(console.ended(console.start_again())["output"]) == {"state": state}
    assert (api.events(job_id), deployment.keys(job_id)) == before


def test_kill_9_of_the_whole_stack_loses_nothing(tmp_path):
    api_key, created, jobs = kill_mid_work(tmp_path, parameters={"LeaseSeconds": "3"})
    with deployed(tmp_path, parameters={"LeaseSeconds": "3"}) as deployment, Api(deployment.url, api_key) as api:
        api.upload(api.ok("POST", f"/v1/jobs/{created}/uploads"), NOTE)
        for job_id in (created, *jobs.values()):
            assert_done_once(deployment, api, job_id)
        assert store.find(deployment.services, jobs["completed"]).run == 1


@pytest.mark.timeout(3 * STUCK_AFTER_SECONDS)  # So that the campaign itself reports a stuck job, with its history.
def test_a_short_fault_campaign():
    report = campaign(len(MIX), seed=1)
    assert report.broken == {promise: [] for promise in PROMISES}, "\n".join(report.histories)
    assert report.endings.total() == len(MIX) + 1  # One story has two jobs.
    assert report.faults.keys() >= {"duplicate", "delay", "throttle", "fail", "fail_after"}

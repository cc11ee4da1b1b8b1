"""Whatever is repeated, lost or killed, a job commits once and leaves no working file."""

import itertools
import json
import math
import time
from types import SimpleNamespace

import pytest

from paperlane.aws.messaging import Queue
from paperlane.jobs import worker
from paperlane.pipelines.ocr.plan import SMALL_JOB_PAGES
from paperlane.records import store
from tests.harness import eventually, text_pdf

NOTE = text_pdf("A note about the flat on Elm Street")
LEASE_PAGES = [f"This is page {n} of the lease" for n in range(1, SMALL_JOB_PAGES + 2)]
LEASE = text_pdf(*LEASE_PAGES)
"""Long enough to be shared among workers."""


def assert_committed_once(api, deployment, job_id):
    assert api.wait(job_id)["state"] == "completed"
    record = deployment.settled(job_id)
    assert len(api.events(job_id, "committed")) == len(record.revisions) == 1
    assert api.download(job_id)
    keys = deployment.keys(job_id)
    assert all(key.startswith("jobs/") and "/quarantine/" not in key for key in keys)
    assert {key.split("/")[4] for key in keys if "/attempts/" in key} == set(record.kept_attempts)


def leases(api, job_id, task):
    return [event["attempt"] for event in api.events(job_id, "leased") if event["detail"]["task"].startswith(task)]


@pytest.mark.parametrize(("file", "lease_count"), [(NOTE, 1), (LEASE, 3)], ids=["alone", "shared"])
def test_repeated_s3_events_and_messages(api, deployment, file, lease_count):
    deployment.faults.duplicate(body=api.tenant, times=math.inf)
    accepted = api.create(file).json()
    api.upload(accepted, file)
    api.upload(accepted, file)
    assert_committed_once(api, deployment, accepted["id"])
    assert [event["attempt"] for event in api.events(accepted["id"], "leased")] == [1] * lease_count
    api.upload(accepted, file)
    eventually(lambda: all(key.startswith("jobs/") for key in deployment.keys(accepted["id"])))
    assert len(api.events(accepted["id"], "committed")) == 1


def test_a_lost_s3_event_is_made_up_for(api, deployment):
    lost = deployment.faults.lose(operation="S3Event", body=api.tenant)
    job_id = api.submit(NOTE)
    lost.wait()
    deployment.sweep_later(job_id, 0)
    assert_committed_once(api, deployment, job_id)


def test_a_lost_message_is_made_up_for(api, deployment):
    lost = deployment.faults.lose(operation="Message", body=api.tenant)
    job_id = api.submit(NOTE)
    lost.wait()
    deployment.sweep_later(job_id, 60)
    assert_committed_once(api, deployment, job_id)
    assert [event["detail"]["reason"] for event in api.events(job_id, "restarted")] == ["message_lost"]


def test_a_lost_message_is_made_up_for_though_the_queue_is_never_empty(api, deployment):
    lost = deployment.faults.lose(operation="Message", body=api.tenant)
    job_id = api.submit(NOTE)
    lost.wait()
    busy = deployment.faults.hold(operation="GetObject", function="ocr_worker", times=math.inf)
    others = [api.submit(text_pdf(f"Note number {n}")) for n in range(10)]
    eventually(lambda: deployment.services.queue("ocr").backlog())
    deployment.sweep_later(job_id, 600)
    assert [event["detail"]["reason"] for event in api.events(job_id, "restarted")] == ["message_lost"]
    busy.release()
    for each in (job_id, *others):
        assert_committed_once(api, deployment, each)


def test_a_lost_message_is_made_up_for_as_soon_as_later_ones_are_served(api, deployment):
    idle_seconds = 4 * deployment.services.settings.lease_seconds
    lost = deployment.faults.lose(operation="Message", body=api.tenant)
    job_id = api.submit(NOTE)
    lost.wait()
    first = deployment.faults.hold(operation="GetObject", function="ocr_worker", times=math.inf)
    time.sleep(idle_seconds + 1)
    others = [api.submit(text_pdf(f"Note number {n}")) for n in range(20)]
    eventually(lambda: deployment.services.queue("ocr").backlog() > 10)
    time.sleep(1)
    deployment.sweep_later(job_id, 0)
    assert not api.events(job_id, "restarted")

    writes_of_a_few_jobs = 30
    busy = deployment.faults.hold(
        operation="PutObject", function="ocr_worker", skip=writes_of_a_few_jobs, times=math.inf
    )
    first.release()
    busy.wait(2)
    assert deployment.services.queue("ocr").backlog()
    deployment.sweep_later(job_id, 0)
    # Nothing more, since a tenant must not learn how busy the others are.
    assert [event["detail"] for event in api.events(job_id, "restarted")] == [{"reason": "message_lost", "run": 2}]
    busy.release()
    for each in (job_id, *others):
        assert_committed_once(api, deployment, each)
    assert not any(api.events(each, "restarted") for each in others)


def test_a_worker_killed_after_saving_but_before_acknowledging(api, deployment):
    killed = deployment.faults.kill_before(operation="SendTaskSuccess", function="ocr_worker")
    job_id = api.submit(NOTE)
    assert_committed_once(api, deployment, job_id)
    assert killed.hits
    assert leases(api, job_id, "read") == [1]


def test_a_worker_killed_after_saving_but_before_recording(api, deployment):
    # The first write of a key is its placeholder.
    deployment.faults.kill_after(operation="PutObject", function="ocr_worker", body="/scan/", skip=1)
    job_id = api.submit(NOTE)
    assert_committed_once(api, deployment, job_id)
    assert leases(api, job_id, "read") == [1, 2]


@pytest.mark.parametrize("moment", ["/data/4", "/data/manifest"])
def test_a_worker_killed_between_merge_and_publish_leaves_one_packet(api, deployment, moment):
    killed = deployment.faults.kill_after(operation="PutObject", function="pdf_worker", body=moment, skip=1)
    job_id = api.submit_packet({"offer": NOTE})
    assert_committed_once(api, deployment, job_id)
    assert killed.hits
    assert list(api.download(job_id)) == ["packet.pdf", "archive-01.pdf"]


def test_a_commit_that_succeeds_but_reports_failure(api, deployment):
    doubted = deployment.faults.fail_after(operation="TransactWriteItems", function="workflow", body="committed")
    assert_committed_once(api, deployment, api.submit(NOTE))
    assert doubted.hits


def test_a_transient_fault_is_retried(api, deployment):
    # botocore tries each call three times itself.
    deployment.faults.fail(operation="GetObject", function="ocr_worker", body=f"jobs/{api.tenant}", times=3)
    job_id = api.submit(NOTE)
    assert_committed_once(api, deployment, job_id)
    assert leases(api, job_id, "read") == [1, 2]


def test_three_transient_faults_fail_the_job_and_an_admin_can_retry(api, deployment):
    broken = deployment.faults.fail(operation="GetObject", function="ocr_worker", body=api.tenant, times=math.inf)
    job = api.run(NOTE)
    assert (job["state"], job["error"]["code"]) == ("failed", "retries_exhausted")
    assert leases(api, job["id"], "read") == [1, 2, 3]
    assert api.get(f"/v1/jobs/{job['id']}/artifacts").status_code == 409
    broken.release()
    api.ok("POST", f"/v1/jobs/{job['id']}/retry")
    assert_committed_once(api, deployment, job["id"])


def test_being_throttled_uses_no_attempt(api, deployment):
    deployment.faults.throttle(operation="GetObject", function="ocr_worker", body=api.tenant, times=12)
    job_id = api.submit(NOTE)
    assert_committed_once(api, deployment, job_id)
    assert leases(api, job_id, "read") == [1] * 5


def test_a_backlog_that_outlasts_every_lease_fails_nothing_and_repeats_nothing(api, deployment):
    blocked = deployment.faults.hold(operation="GetObject", function="ocr_worker", body=api.tenant, times=math.inf)
    job_ids = [api.submit(text_pdf(f"Note number {n}")) for n in range(10)]
    blocked.wait(2)
    eventually(lambda: all(store.find(deployment.services, each).state != "awaiting_upload" for each in job_ids))
    time.sleep(2 * deployment.services.settings.lease_seconds)
    for job_id in job_ids:
        is_queued = api.job(job_id)["state"] == "queued"
        deployment.sweep_later(job_id, 10 if is_queued else 0)
    blocked.release()
    for job_id in job_ids:
        assert_committed_once(api, deployment, job_id)
        assert [event["attempt"] for event in api.events(job_id, "leased")] == [1]
        assert not api.events(job_id, "restarted")


def test_cancelling_wins_over_a_running_worker(api, deployment):
    blocked = deployment.faults.hold(operation="PutObject", function="ocr_worker", body="/data/manifest")
    job_id = api.submit(NOTE)
    blocked.wait()
    assert api.ok("POST", f"/v1/jobs/{job_id}/cancel")["state"] == "cancelled"
    blocked.release()
    deployment.settled(job_id)
    assert {key.split("/")[3] for key in deployment.keys(job_id)} == {"request", "sources"}
    assert not api.events(job_id, "committed")
    assert api.ok("POST", "/v1/search", {"query": "elm"})["results"] == []


def test_an_output_changed_in_storage_is_quarantined(api, deployment):
    blocked = deployment.faults.hold(operation="GetObject", function="pdf_worker", body="/quarantine/1")
    job_id = api.submit_packet({"offer": NOTE})
    blocked.wait()
    key = next(key for key in deployment.keys(job_id) if key.endswith("/quarantine/1"))
    deployment.services.bucket.put(key, text_pdf("Something else"))
    blocked.release()
    assert api.wait(job_id)["state"] == "quarantined"
    assert api.get(f"/v1/jobs/{job_id}/artifacts").status_code == 409
    deployment.settled(job_id)
    assert key in deployment.keys(job_id)
    api.ok("POST", f"/v1/jobs/{job_id}/retry")
    assert api.wait(job_id, "completed") and deployment.settled(job_id)
    assert key in deployment.keys(job_id)
    deployment.sweep_later(job_id, 31 * 86_400)
    assert key not in deployment.keys(job_id)
    assert api.download(job_id)


def steps_of(deployment, job_id):
    """The tasks of the job's first execution, which is named after it."""
    client = deployment.session.client("stepfunctions")
    arn = deployment.stack.outputs["StateMachineArn"].replace("stateMachine", "execution") + f":{job_id}-1"
    eventually(lambda: client.describe_execution(executionArn=arn)["status"] == "SUCCEEDED")
    history = client.get_execution_history(executionArn=arn, maxResults=1000)["events"]
    return [event["stateEnteredEventDetails"]["name"] for event in history if event["type"] == "TaskStateEntered"]


def test_a_long_job_is_shared_among_workers_and_its_execution_reads_as_plain_steps(api, deployment):
    job_id = api.run(LEASE)["id"]
    assert steps_of(deployment, job_id)[-3:] == ["Plan the next step", "Work alone", "Commit and purge"]
    assert len(leases(api, job_id, "read")) == 2
    pages = json.loads(api.download(job_id)["a.json"])["pages"]
    assert [page["text"] for page in pages] == LEASE_PAGES


def test_a_small_job_takes_one_worker_and_stores_no_working_file(api, deployment):
    job_id = api.run({"a": NOTE, "b": text_pdf("A second note")})["id"]
    assert steps_of(deployment, job_id) == ["Work alone", "Commit and purge"]
    assert len(api.events(job_id, "leased")) == 1
    writes = [call.path for call in deployment.faults.calls if call.operation == "PutObject" and job_id in call.path]
    assert not [path for path in writes if "/work/" in path]
    files = api.download(job_id)
    texts = [json.loads(files[name])["pages"][0]["text"] for name in ("a.json", "b.json")]
    assert texts == ["A note about the flat on Elm Street", "A second note"]


def test_a_worker_that_has_chained_for_long_hands_its_results_to_the_next(api, deployment, monkeypatch):
    lost = deployment.faults.lose(operation="Message", body=api.tenant)
    job_id = api.submit({"a": NOTE, "b": text_pdf("A second note")})
    message = SimpleNamespace(
        body=lost.wait().body, receipt_handle="none", attributes=SimpleNamespace(sent_timestamp=0)
    )
    # Each task seems to take most of the time allowed, so this worker does two.
    ticks = itertools.count(step=0.6 * worker.MAX_CHAIN_SECONDS)
    monkeypatch.setattr(worker, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: next(ticks)}))
    monkeypatch.setattr(Queue, "hide_for", lambda *_: None)
    worker.handle_task(deployment.services, message)
    assert_committed_once(api, deployment, job_id)
    assert [event["detail"]["task"] for event in api.events(job_id, "leased")] == ["read-0-1-1", "build-0"]
    assert json.loads(api.download(job_id)["b.json"])["pages"][0]["text"] == "A second note"

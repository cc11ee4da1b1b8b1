"""A job's own application and a subject's, over HTTP and through the SDK."""

import json
import subprocess
import sys
import time
from datetime import UTC, date, datetime

import pytest

from paperlane import Client
from paperlane.applications import grouping
from paperlane.errors import Refused
from paperlane.records import artifacts
from paperlane.review import applications
from tests.documents.application.papers import DAVID, SHOP, stub
from tests.harness import Api

PATH = "/v1/subjects/application"
PAYDAY = date(2024, 10, 18)
"""How old a stub is changes neither its figure nor its job's state."""


def seen_by(services, api):
    """The application as services with a clock or limits of the test's own work it out."""
    jobs = grouping.live_jobs_of_subject(services, api.tenant, "app-7")
    return applications.application_of(services, api.tenant, jobs, "test")


def attention(application):
    return {each["code"]: each["needs_review"] for each in application["findings"] if each["status"] == "attention"}


def test_a_subjects_jobs_are_one_application_and_an_erased_job_leaves_nothing_in_it(api, deployment):
    hers = api.run(stub(PAYDAY, number=1).pdf(), subject="app-7")["id"]
    his = api.run(stub(PAYDAY, 3000, 1, DAVID, SHOP).pdf(), subject="app-7")["id"]
    api.run(stub(PAYDAY, 9000, 1, employer=SHOP).pdf(), subject="app-8")
    pending = api.create({"a": stub(PAYDAY).pdf()}, subject="app-7").json()["id"]

    whole = api.ok("POST", PATH, {"subject": "app-7"})
    assert [each["monthly_gross_income"]["amount"] for each in whole["people"]] == ["4333.33", "6500.00"]
    assert (whole["monthly_gross_income"]["amount"], whole["jobs"]) == ("10833.33", [hers, his])
    assert whole["pending_jobs"] == [pending]
    assert {each["job"] for each in whole["monthly_gross_income"]["evidence"]} == {hers, his}
    assert api.events(his, "retrieval_authorised")
    assert deployment.new_tenant().ok("POST", PATH, {"subject": "app-7"})["people"] == []
    submitter = Api(api.url, api.ok("POST", "/v1/keys", {"scopes": ["submit"]})["api_key"])
    assert submitter.post(PATH, json={"subject": "app-7"}).status_code == 403

    api.ok("DELETE", f"/v1/jobs/{his}")
    with Client(api.url, api.api_key) as client:
        rest = client.subjects.application("app-7")
    assert (rest.monthly_gross_income.amount, rest.jobs) == ("4333.33", [hers])
    api.wait(his, "erased")
    stored = [
        deployment.services.bucket.get(each.key) for each in deployment.services.bucket.objects(f"jobs/{api.tenant}/")
    ]
    assert not any(b"Lindqvist" in body for body in [*stored, rest.model_dump_json().encode()])

    assert not seen_by(deployment.later(200 * 86_400), api).jobs, "It expired."
    api.ok("POST", "/v1/subjects/erase", {"subject": "app-7"})
    assert api.ok("POST", PATH, {"subject": "app-7"})["documents"] == []
    api.wait(hers, "erased")
    assert not deployment.keys(hers)


@pytest.mark.parametrize("files", [1, 2])
def test_a_finding_sends_a_job_to_review_with_its_pages_and_a_decision_settles_it(api, files):
    inflated = stub(PAYDAY, number=3).changed("25.0000", "10.0000").pdf()
    inputs = dict(zip("ab", [inflated, stub(PAYDAY, 3000, 3, DAVID, SHOP).pdf()][:files], strict=False))
    job = api.run(inputs, subject="app-7")
    assert job["state"] == "needs_review"
    material = api.download(job["id"], "review")
    results = [json.loads(material[f"{name}.json"]) for name in inputs]
    assert [each["needs_review"] for each in results] == [True, False][:files]
    assert not any(field["needs_review"] for field in results[0]["fields"].values())
    assert attention(results[0]["application"])["rate_times_hours"]
    assert any(name.endswith(".jpg") for name in material)
    assert api.ok("POST", PATH, {"subject": "app-7"})["needs_review"]

    api.ok("POST", f"/v1/jobs/{job['id']}/review", {"revision": 1, "decision": "confirm"})
    api.wait(job["id"], "completed")
    result = json.loads(api.download(job["id"])["a.json"])
    for application in (result["application"], api.ok("POST", PATH, {"subject": "app-7"})):
        assert (attention(application)["rate_times_hours"], application["needs_review"]) == (False, False)
    assert not result["needs_review"]


def test_the_policy_says_which_findings_go_to_review_and_a_rejected_job_is_left_out(api):
    assert "review_findings" not in api.ok("GET", "/v1/policy")["extraction"]
    assert api.put("/v1/policy", json={"extraction": {"review_findings": {"no_id": True}}}).status_code == 422
    pdf = stub(PAYDAY, number=3).pdf()
    assert api.run(pdf)["state"] == "completed"
    api.ok("PUT", "/v1/policy", {"extraction": {"review_findings": {"earners_identified": True}}})
    job = api.run(pdf, subject="app-7")
    assert job["state"] == "needs_review"
    api.ok("POST", f"/v1/jobs/{job['id']}/review", {"revision": 1, "decision": "reject"})
    api.wait(job["id"], "failed")
    assert api.ok("POST", PATH, {"subject": "app-7"})["jobs"] == []


@pytest.mark.parametrize("limit", ["MAX_APPLICATION_JOBS", "MAX_APPLICATION_DOCUMENTS", "MAX_JOB_PAGES"])
def test_an_application_past_a_limit_is_refused(api, deployment, monkeypatch, limit):
    api.run(stub(PAYDAY, number=3).pdf(), subject="app-7")
    monkeypatch.setattr(applications, limit, 0)
    with pytest.raises(Refused) as refusal:
        seen_by(deployment.services, api)
    assert refusal.value.code == "application_too_large"


@pytest.mark.parametrize(("day", "status"), [("2024-12-17", "passed"), ("2024-12-18", "attention")])
def test_a_subjects_papers_age_from_one_request_to_the_next(api, deployment, day, status):
    api.run(stub(PAYDAY, number=3).pdf(), subject="app-7")
    then = deployment.later(datetime.fromisoformat(f"{day}T12:00").replace(tzinfo=UTC).timestamp() - time.time())
    findings = seen_by(then, api).findings
    assert [each.status for each in findings if each.code == "documents_recent"] == [status]


def test_an_application_needs_no_library_that_the_api_function_lacks():
    code = "import sys, paperlane.review.applications; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rapidfuzz", "zxingcpp", "onnxruntime", "PIL", "pikepdf"} & set(loaded)


def test_a_revision_that_was_stored_without_facts_gives_the_same_application(api, deployment, monkeypatch):
    api.run(stub(PAYDAY, number=3, extra=[("Bonus", 9000, 9000)]).pdf(), subject="app-7")
    with_facts = seen_by(deployment.services, api)
    load = artifacts.load_manifest
    monkeypatch.setattr(artifacts, "load_manifest", lambda *job: load(*job).model_copy(update={"facts": None}))
    assert seen_by(deployment.services, api) == with_facts
    assert with_facts.monthly_gross_income.amount == "4333.33"

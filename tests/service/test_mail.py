"""Signers' mail, through the whole stack to a real SMTP server."""

import json
import secrets
import time

import pytest

from paperlane import Client
from paperlane.accounts.tenants import get_tenant
from paperlane.errors import Refused
from paperlane.jobs.submit import submit
from paperlane.models.jobs import PacketRequest
from paperlane.models.tenants import Limits
from paperlane.records import signer_mail, store
from tests.harness import Api, declare, eventually, text_pdf
from tests.mailbox import link_in, token_in
from tests.signers import FILES, mail_of, person, send, sign, token_of


def test_each_signer_is_invited_in_turn_and_everyone_gets_the_sealed_copy(api, deployment, mailbox):
    hire, manager = person(language="es"), person("manager", "Max Specimen", language="de")
    job_id = send(api, hire, manager)
    invitation = mailbox.wait(hire["email"])
    assert (invitation["From"], invitation["Subject"]) == ("papers@acme.example", "Firme sus documentos")
    assert invitation["To"].addresses[0].display_name == "Zoë Sample"
    assert invitation.get_content_type() == "text/plain" and "Hola Zoë Sample:" in invitation.get_content()
    assert link_in(invitation).startswith(f"{api.url}/sign#") and "Salary" not in invitation.as_string()
    assert mail_of(api, job_id, "sent")["kind"] == "invitation" and not mailbox.to(manager["email"])

    sign(api, token_in(invitation))
    assert "unterschreiben" in mailbox.wait(manager["email"])["Subject"]
    sign(api, token_in(mailbox.wait(manager["email"])))
    for each in (hire, manager):
        view = Api(api.url, token_in(mailbox.wait(each["email"], 2))).ok("GET", "/v1/signing")
        assert view["state"] == "sealed" and api.plain.get(view["packet"]["url"]).content.startswith(b"%PDF")
    eventually(lambda: len(api.events(job_id, "mail_sent")) == 4)
    assert len(mailbox.to(hire["email"])) == len(mailbox.to(manager["email"])) == 2
    assert not signer_mail.entries(store.find(deployment.services, job_id))
    table = deployment.session.client("dynamodb").scan(TableName=deployment.services.settings.table)
    assert hire["email"] not in json.dumps(table["Items"])


def test_a_tenants_mail_says_who_it_is_from(deployment, mailbox):
    with deployment.new_tenant() as api, Client(api.url, api.api_key) as client:
        assert "mail" not in api.ok("GET", "/v1/policy")
        client.policy.update({"mail": {"sender_name": "Müller & Söhne, HR"}})
        assert client.policy.update({"retention": {"data_days": 30}}).mail.sender_name == "Müller & Söhne, HR"
        send(api, hire := person())
        invitation = mailbox.wait(hire["email"])
    (sender,) = invitation["From"].addresses
    assert (sender.display_name, sender.addr_spec) == ("Müller & Söhne, HR", "papers@acme.example")
    assert invitation.get_content().splitlines()[-1] == "Müller & Söhne, HR"


def test_nothing_is_mailed_without_notify(api, mailbox):
    job_id = send(api, person(), notify=False)
    sign(api, token_of(api, job_id))
    assert "mail" not in api.wait(job_id, "completed")["signers"][0] and not api.events(job_id, "mail_sent")


@pytest.mark.parametrize(
    ("email", "code"), [(None, "missing_email"), ("a@b.example\r\nBcc: c@d.example", "invalid_email")]
)
def test_notify_needs_an_address_that_can_be_mailed(api, email, code):
    manifest = {"notify": True, "sources": [{"id": "offer", "role": "offer"}], "signers": [person(email=email)]}
    problem = api.create(FILES, "packet", manifest=manifest).json()
    assert (problem["status"], problem["code"], problem["errors"][0]["pointer"]) == (422, code, "/signers/0/email")


def test_a_refusal_shows_on_the_job_and_a_passing_fault_is_tried_again(api, mailbox):
    refused, delayed = person(), person("manager")
    mailbox.replies[refused["email"]] = [f"550 {refused['email']} is unknown"]
    mailbox.replies[delayed["email"]] = ["451 Later"]
    job_id = send(api, refused, delayed, signing_order="parallel")
    error = mail_of(api, job_id, "failed")["error"]
    assert error["code"] == "mail_refused" and "550" in error["message"] and "@" not in error["message"]
    assert mailbox.wait(delayed["email"]) and not mailbox.to(refused["email"])
    assert [each["detail"]["signer"] for each in api.events(job_id, "mail_failed")] == ["hire"]
    assert api.job(job_id)["state"] == "awaiting_signature"


@pytest.mark.parametrize("addressee", ["signer", "applicant"])
def test_a_letter_that_cannot_be_fetched_is_tried_again_without_the_sweeper(api, deployment, mailbox, addressee):
    sdk_tries = 3
    outage = deployment.faults.fail(function="notify", operation="GetObject", body=api.tenant, times=sdk_tries)
    someone = person()
    if addressee == "signer":
        send(api, someone)
    else:
        api.ok("POST", "/v1/upload-links", {"notify": True, "email": someone["email"]})
    assert link_in(mailbox.wait(someone["email"])).startswith(api.url)
    assert len(outage.hits) == sdk_tries and len(mailbox.to(someone["email"])) == 1


def test_reminders_come_until_the_signature_and_a_repeated_message_sends_nothing(api, deployment, mailbox):
    hire = person(language="fr")
    job_id = send(api, hire, person("manager"))
    mail_of(api, job_id, "sent")

    def entries():
        return {signer.id: due for due, signer in signer_mail.entries(store.find(deployment.services, job_id)).items()}

    reminder = entries()["hire"]
    assert (reminder.at - deployment.services.now()) / 86_400 == pytest.approx(3, abs=0.01)
    # This one is sent three days early. Entries are named by the second, so the next must not be planned in the same.
    time.sleep(1)
    for _ in range(3):
        deployment.services.queue("notify").send(reminder.key.sk)
    assert mailbox.wait(hire["email"], 2)["Subject"].startswith("Rappel")
    eventually(lambda: len(api.events(job_id, "mail_sent")) == 2)
    next_reminder = entries()["hire"]
    sign(api, token_in(mailbox.wait(hire["email"], 2)))
    assert deployment.services.table.get(next_reminder.key) is None and len(mailbox.to(hire["email"])) == 2


def test_mail_past_a_tenants_rate_waits_and_goes_with_an_erasure(deployment, mailbox):
    with deployment.new_tenant(Limits(mails_per_minute=1)) as api:
        job_id = send(api, *(person(f"s{number}") for number in range(4)), signing_order="parallel")

        def waiting():
            mails = [each["mail"] for each in api.job(job_id)["signers"]]
            return [each["error"]["code"] for each in mails if each["state"] == "queued" and each["error"]]

        assert set(eventually(waiting)) == {"mail_rate_limited"}
        entries = signer_mail.entries(store.find(deployment.services, job_id))
        api.ok("DELETE", f"/v1/jobs/{job_id}")
        assert entries and not any(deployment.services.table.get(each.key) for each in entries)


def test_a_deployment_without_mail_refuses_notify(api, deployment):
    services = deployment.later(0)
    services.settings = services.settings.model_copy(update={"mail_from": ""})
    manifest = {"notify": True, "sources": [{"id": "a", "role": "offer"}], "signers": [person()]}
    request = PacketRequest(kind="packet", inputs=[declare(text_pdf("Offer"))], manifest=manifest)
    with pytest.raises(Refused, match=r"mail_not_set_up.*--smtp"):
        submit(services, get_tenant(services, api.tenant), "key:test", request, secrets.token_hex(8))


def letters(deployment, api):
    return list(deployment.services.bucket.objects(f"work/{api.tenant}/mail/"))


def test_an_applicant_is_mailed_their_upload_link_and_the_address_is_not_kept(api, deployment, mailbox):
    good, bad = person()["email"], person()["email"]
    mailbox.replies[bad] = ["550 Unknown"]
    with Client(api.url, api.api_key) as client:
        links = [client.upload_links.create(notify=True, email=each, language="fr") for each in (good, bad)]

        def states():
            return [client.upload_links.mail_status(each.mail_id).state for each in links]

        eventually(lambda: states() == ["sent", "failed"])
    (message,) = mailbox.to(good)
    assert link_in(message) == links[0].url and message["Subject"] == "Veuillez envoyer vos documents"
    assert Api(api.url, links[0].token).ok("GET", "/v1/uploads")["language"] == "fr"
    assert not letters(deployment, api)
    with deployment.new_tenant() as stranger:
        assert stranger.get(f"/v1/mail/{links[0].mail_id}").status_code == 404
    assert api.post("/v1/upload-links", json={"notify": True}).json()["code"] == "missing_email"
    assert api.post("/v1/upload-links", json={"notify": True, "email": "a b@c"}).json()["code"] == "invalid_email"


def test_erasing_a_subject_withdraws_the_link_that_waits_to_be_mailed(api, deployment, mailbox):
    address = person()["email"]
    mailbox.replies[address] = ["451 Later"] * 3
    link = api.ok("POST", "/v1/upload-links", {"subject": "app-7", "notify": True, "email": address})

    def cause():
        return (api.ok("GET", f"/v1/mail/{link['mail_id']}")["error"] or {}).get("code")

    assert eventually(cause) == "mail_delayed" and letters(deployment, api)
    api.ok("POST", "/v1/subjects/erase", {"subject": "app-7"})
    assert not letters(deployment, api)
    eventually(lambda: cause() == "mail_withdrawn", timeout=200)

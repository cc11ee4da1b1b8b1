"""Sends the mail that a signer is owed, and writes what became of it to the job."""

from __future__ import annotations

import secrets

from paperlane.accounts.access import mint_link
from paperlane.aws.table import Delete
from paperlane.models.languages import DEFAULT_LANGUAGE
from paperlane.notify.mail import CLAIM_SECONDS, Letter, Outcome, try_sending
from paperlane.records import signer_mail, store
from paperlane.records.change import Change
from paperlane.records.record import Job, OwedMail, SignerState, moment
from paperlane.service.schedule import Due
from paperlane.service.services import Services
from paperlane.signing import codes, mailing
from paperlane.signing.links import grant_of
from paperlane.signing.signers import manifest_of, signer_of, signing_of

ACTOR = "system:mail"


def send_to_signer(services: Services, entry: Due) -> None:
    """Does what an outbox entry asks for. Of two that handle it at once, only the one whose claim is written sends."""
    job_id, signer_id = entry.name.split("/")
    job = store.find(services, job_id)
    if job is None:
        services.table.write(Delete(entry.key))
        return
    claim = secrets.token_hex(8)
    job = store.change(services, job, ACTOR, lambda change: _claim(change, entry, claim))
    signer = signer_of(job, signer_id)
    mail = signer.next_mail
    if mail is None or mail.claim != claim:
        return
    outcome = try_sending(services, job.tenant, lambda: _letter(services, job, signer, mail), mail.faults)
    store.change(services, job, ACTOR, lambda change: _record(change, signer, mail, outcome))


def _claim(change: Change, entry: Due, claim: str) -> None:
    signer = signer_mail.entries(change.job).get(entry)
    if signer and signer.next_mail:
        signer.next_mail.claim = claim
        signer.next_mail.send_at = change.now + CLAIM_SECONDS


def _letter(services: Services, job: Job, signer: SignerState, mail: OwedMail) -> Letter:
    manifest = manifest_of(services, job)
    person = manifest.signer(signer.id)
    if mail.kind == "code" and signer.code:
        secret = codes.digits_of(services, job, signer.code)
        until = moment(signer.code.expires_at)
    else:
        grant = grant_of(job, signer, services.now()).model_copy(update={"confirmed_by": "link"})
        link = mint_link(services, grant, services.settings.public_url)
        secret = link.url
        until = link.expires_at if signer.outcome else moment(signing_of(job).deadline)
    language = manifest.language_of(signer.id) or DEFAULT_LANGUAGE
    return Letter(
        kind=mail.kind, language=language, address=person.email or "", name=person.name, secret=secret, until=until
    )


def _record(change: Change, addressee: SignerState, mail: OwedMail, outcome: Outcome) -> None:
    if change.job.content_gone:
        return
    signer = signer_of(change.job, addressee.id)
    is_latest = signer.next_mail is not None and signer.next_mail.claim == mail.claim
    if outcome.wait_seconds is not None and _serves_at(addressee, mail, change.now + outcome.wait_seconds):
        if is_latest:
            again = {"send_at": change.now + outcome.wait_seconds, "faults": outcome.faults, "error": outcome.error}
            signer.next_mail = mail.model_copy(update={**again, "claim": None})
        return
    if outcome.error:
        change.audit("mail_failed", signer=signer.id, mail=mail.kind, code=outcome.error.code)
        change.announce("mail_failed", signer_id=signer.id)
    else:
        change.audit("mail_sent", signer=signer.id, mail=mail.kind)
    if not is_latest:
        return
    signer.last_mail = outcome.status(mail.kind, moment(change.now))
    signer.next_mail = mail.postponed
    if mail.kind == "reminder":
        signer.reminders += 1
    if not outcome.error and signer.next_mail is None:
        mailing.plan_reminder(change, signer)


def _serves_at(signer: SignerState, mail: OwedMail, at: float) -> bool:
    """A code is not worth sending once it has expired."""
    return mail.kind != "code" or (signer.code is not None and at < signer.code.expires_at)

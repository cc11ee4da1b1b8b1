"""Mails an applicant their upload link. There is no job yet, so the mail has a record of its own."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Literal

from paperlane.aws.table import Delete, Key, Put
from paperlane.errors import Gone, NotFound, Transient
from paperlane.models.mail import MailStatus
from paperlane.notify.mail import CLAIM_SECONDS, Letter, try_sending
from paperlane.records import bucket_keys
from paperlane.records.record import DAY, Stored, moment, new_id
from paperlane.service.schedule import SWEEP_SECONDS, Due
from paperlane.service.services import Services

STATUS_DAYS = 30
"""As long as a link can last."""


class _LinkMail(Stored):
    """What the table holds of the mail. The address and the link are in the bucket, until it has gone."""

    format: Literal[1] = 1
    status: MailStatus
    letter_key: str | None = None
    faults: int = 0


def queue_link(services: Services, tenant: str, subject_hash: str, letter: Letter) -> str:
    """Puts the letter in the outbox, and returns its id. The entry comes first, so that no letter is ever forgotten."""
    mail_id = new_id("mail", services.now())
    letter_key = bucket_keys.letters(tenant, subject_hash) + mail_id
    entry = Due.after(services.now() + SWEEP_SECONDS, "link_mail", f"{tenant}/{mail_id}")
    mail = _LinkMail(status=MailStatus(kind="upload", state="queued"), letter_key=letter_key)
    services.table.write(Put(entry.key), Put(_key(tenant, mail_id), _attributes(mail, entry)))
    services.bucket.put(letter_key, letter.model_dump_json().encode())
    with suppress(Transient):  # The sweeper makes up for it.
        services.queue("notify").send(entry.key.sk, group=tenant)
    return mail_id


def mail_status(services: Services, tenant: str, mail_id: str) -> MailStatus:
    item = services.table.get(_key(tenant, mail_id)) if mail_id.startswith("mail_") else None
    if item is None:
        raise NotFound("not_found", "There is no such mail.")
    return _LinkMail.model_validate_json(item["record"]).status


def send_to_applicant(services: Services, entry: Due) -> None:
    """Does what an outbox entry asks for. Of two that handle it at once, only the one who moves it on sends."""
    tenant, mail_id = entry.name.split("/")
    item = services.table.get(_key(tenant, mail_id))
    mail = _LinkMail.model_validate_json(item["record"]) if item else None
    if mail is None or mail.letter_key is None:
        if entry.at <= services.now():
            services.table.write(Delete(entry.key), Delete(_key(tenant, mail_id)))
        return
    claimed = _move(services, entry, mail, CLAIM_SECONDS)
    if claimed is None:
        return
    outcome = try_sending(services, tenant, partial(_stored_letter, services, mail.letter_key), mail.faults)
    if outcome.wait_seconds is None:
        services.bucket.delete_key(mail.letter_key)
        _move(services, claimed, _LinkMail(status=outcome.status("upload", moment(services.now()))), STATUS_DAYS * DAY)
        return
    mail.faults = outcome.faults
    mail.status.error = outcome.error
    again = _move(services, claimed, mail, outcome.wait_seconds)
    if again and outcome.wait_seconds <= SWEEP_SECONDS:
        services.queue("notify").send(again.key.sk, group=tenant, delay_seconds=round(outcome.wait_seconds))


def _stored_letter(services: Services, key: str) -> Letter:
    body = services.bucket.find(key)
    if not body:
        raise Gone("mail_withdrawn", "Its subject was erased before it was sent.")
    return Letter.model_validate_json(body)


def _move(services: Services, entry: Due, mail: _LinkMail, wait_seconds: float) -> Due | None:
    """Stores the mail with a later entry in this one's place. None if somebody else has moved it."""
    later = entry.moved_to(services.now() + wait_seconds + SWEEP_SECONDS)
    record = Put(_key(*entry.name.split("/")), _attributes(mail, later), {"due": entry.key.sk})
    return later if services.table.try_write(Delete(entry.key), Put(later.key), record) else None


def _key(tenant: str, mail_id: str) -> Key:
    return Key(f"MAIL#{tenant}", mail_id)


def _attributes(mail: _LinkMail, entry: Due) -> dict[str, str]:
    return {"record": mail.model_dump_json(), "due": entry.key.sk}

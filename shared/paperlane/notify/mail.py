"""One try at sending a mail: its form, the tenant's rate, and when to try again."""

from __future__ import annotations

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Literal

from paperlane.accounts.tenants import Tenant, get_tenant
from paperlane.aws.table import Add, Key, Put
from paperlane.errors import Refused, Throttled, Transient
from paperlane.models.base import Failure
from paperlane.models.languages import Language
from paperlane.models.mail import MailKind, MailStatus, mailable
from paperlane.notify.mail_wording import word
from paperlane.notify.smtp import Smtp
from paperlane.records.record import HOUR, Stored, failure_of
from paperlane.service.services import Services

CLAIM_SECONDS = 120
"""The function's timeout. After it, a mail whose sender died is free to be sent."""
BACKOFF_SECONDS = (5, 60, 300, 1_800, 2 * HOUR, 5 * HOUR, 10 * HOUR)
MINUTE = 60
_PLAIN_NAME = re.compile(r"[A-Za-z ]*")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Control characters, and those that turn the direction of the text after them."""


class Letter(Stored):
    """All that a mail is made from. It is content, so it is never stored in the table or logged."""

    format: Literal[1] = 1
    kind: MailKind
    language: Language
    address: str
    name: str
    secret: str
    """The link or the code."""
    until: datetime


@dataclass(frozen=True)
class Outcome:
    """How a try ended. With neither an error nor a wait, the mail was sent."""

    error: Failure | None = None
    wait_seconds: float | None = None
    """Until the next try. None if there is to be none."""
    faults: int = 0
    """The tries that have failed so far. Waiting for the rate is not one."""

    def status(self, kind: MailKind, at: datetime) -> MailStatus:
        """What became of a mail whose last try this was."""
        return MailStatus(kind=kind, state="failed" if self.error else "sent", at=at, error=self.error)


def try_sending(services: Services, tenant: str, fetch_letter: Callable[[], Letter], faults: int) -> Outcome:
    """Sends the mail, unless the tenant must wait. `faults` counts its earlier tries that failed.

    Fetching the letter is part of the try, so that a fault there backs off too, and does not wait out the claim.
    """
    try:
        letter = fetch_letter()
        record = get_tenant(services, tenant)
        _count(services, record, "codes" if letter.kind == "code" else "links")
        _send(services, letter, record.mail.sender_name or "")
    except Refused as error:
        return Outcome(failure_of(error))
    except Throttled as error:
        return Outcome(failure_of(error), random.uniform(MINUTE - services.now() % MINUTE, MINUTE), faults)
    except Transient as error:
        if faults < len(BACKOFF_SECONDS):
            return Outcome(failure_of(error), BACKOFF_SECONDS[faults], faults + 1)
        return Outcome(Failure(code="mail_failed", message=f"It was tried {faults + 1} times. {error.message}"))
    return Outcome()


def _count(services: Services, tenant: Tenant, counter: str) -> None:
    """Raises Throttled past the tenant's rate. Codes have their own count, so that none waits behind a batch."""
    key = Key(f"MAIL#{tenant.id}", "RATE")
    minute = int(services.now() // MINUTE)
    item = services.table.get(key)
    if item is None:
        services.table.try_write(Put(key, {"minute": minute}, if_absent=True))
    elif item["minute"] < minute:
        services.table.try_write(Put(key, {"minute": minute}, {"minute": item["minute"]}))
    limit = tenant.limits.mails_per_minute
    if services.table.add_to_existing(Add(key, {counter: 1}))[counter] > limit:
        raise Throttled("mail_rate_limited", f"This tenant may send {limit} mails a minute. This one waits its turn.")


def _send(services: Services, letter: Letter, sender_name: str) -> None:
    services.settings.require_mail()
    sender, recipient = services.settings.mail_from, mailable(letter.address)
    assert recipient, "An address is checked when it is given."
    transport = Smtp(services.settings.smtp) if services.settings.smtp else services.ses
    transport.send(sender, recipient, message_of(letter, sender, recipient, services.now(), sender_name))


def message_of(letter: Letter, sender: str, recipient: str, now: float, sender_name: str = "") -> bytes:
    """The letter as it travels, between two addresses that `mailable` has given."""
    name = _on_one_line(letter.name)
    sender_name = _on_one_line(sender_name)
    subject, text = word(letter.kind, letter.language, name, letter.secret, letter.until, sender_name)
    message = EmailMessage(policy.SMTP.clone(refold_source="none"))
    _set_address(message, "From", sender_name, sender)
    _set_address(message, "To", name, recipient)
    message["Subject"] = subject
    message["Date"] = formatdate(now, usegmt=True)
    message["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    message["Content-Language"] = letter.language
    return message.as_bytes()


def _on_one_line(name: str) -> str:
    return " ".join(_CONTROLS.sub(" ", name).split())


def _set_address(message: EmailMessage, header: str, name: str, address: str) -> None:
    # Set raw, since the library would decode a name that looks encoded, and can lose its quotes in folding it.
    shown_name = name if _PLAIN_NAME.fullmatch(name) else Header(name, "utf-8", header_name=header).encode()
    message.set_raw(header, f"{shown_name} <{address}>" if name else address)

"""Mail addresses, and what became of a mail."""

import re
from datetime import datetime
from typing import Literal

from paperlane.models.base import Answer, Failure

MailKind = Literal["invitation", "reminder", "signed", "copy", "code", "upload"]
"""`signed` is a link sent again to someone who has signed, and `copy` the link to the sealed packet."""
Confirmation = Literal["link", "code"]
"""What shows that someone reads a signer's mail: they hold a link that was mailed, or entered a code that was."""

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@{_LABEL}(\.{_LABEL})*")
ADDRESS_ADVICE = "Give one address, like ana@example.com, with no name, and no accent before the @."


class MailStatus(Answer):
    """What became of a mail. `sent` means that the mail server took it."""

    kind: MailKind
    state: Literal["queued", "sent", "failed"]
    at: datetime | None = None
    error: Failure | None = None
    """Why it failed or, while it is queued, why the last try did."""


def mailable(address: str) -> str | None:
    """The address as every mail server takes it, with its domain in ASCII. None if it cannot be mailed."""
    local_part, _, domain = address.strip().rpartition("@")
    try:
        plain = f"{local_part}@{domain.encode('idna').decode()}"
    except UnicodeError:
        return None
    # This codec follows IDNA 2003, which would turn a domain with either letter into somebody else's.
    is_ambiguous = "ß" in domain or "ς" in domain
    return plain if _ADDRESS.fullmatch(plain) and not is_ambiguous else None

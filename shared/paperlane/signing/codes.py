"""The one-time code that a signer is mailed, and must enter before their pages open."""

from __future__ import annotations

import hmac
import math
import secrets

from paperlane.accounts.access import Grant, mint_link
from paperlane.errors import Conflict, Forbidden, OverLimit, Refused
from paperlane.models.base import Link
from paperlane.models.languages import DEFAULT_LANGUAGE, Language
from paperlane.models.signing import CODE_DIGITS, CodePrompt
from paperlane.records import content, signer_mail, store
from paperlane.records.change import Change
from paperlane.records.record import DAY, HOUR, Job, OneTimeCode, OwedMail, SignerState, moment
from paperlane.service.services import Services
from paperlane.signing.signers import manifest_of, signer_of, signing_of
from paperlane.signing.turns import MAY_SEE_THE_PACKET, state_for

CODE_SECONDS = 15 * 60
CONFIRMED_SECONDS = 12 * HOUR
RESEND_SECONDS = 30
MAX_CODES_A_DAY = 10
MAX_TRIES_A_CODE = 5
MAX_WRONG_TRIES_A_LINK = 25
"""However long a link lasts, guessing then succeeds once in 40,000 links."""


def require_confirmation(job: Job, grant: Grant, now: float) -> None:
    """Raises Forbidden if the link would show pages, and its holder has yet to enter a code."""
    if _is_guarded(job, _holder(job, grant), now) and grant.confirmed_by != "code":
        raise Forbidden("code_required", "Ask for a one-time code, and confirm it. Then use the token that you get.")


def prompt(services: Services, job: Job, grant: Grant, language: Language | None) -> CodePrompt:
    """Where the code goes, and what became of the last. `language` is the one that the browser prefers."""
    signer = _guarded_holder(job, grant, services.now())
    manifest = manifest_of(services, job)
    local_part, _, domain = (manifest.signer(signer.id).email or "").strip().rpartition("@")
    mail = signer_mail.status(job, signer)
    code = _live_code(signer, services.now())
    return CodePrompt(
        address=f"{local_part[:1]}…@{domain}",
        language=manifest.language_of(signer.id) or language or DEFAULT_LANGUAGE,
        expires_at=moment(code.expires_at) if code else None,
        mail=mail if mail and mail.kind == "code" else None,
    )


def ask(services: Services, job: Job, grant: Grant) -> Job:
    """Mails a new code, which ends the one before."""
    services.settings.require_mail()

    def apply(change: Change) -> None:
        signer = _guarded_holder(change.job, grant, change.now)
        _require_unlocked(signer)
        asked_at = [at for at in signer.codes_asked_at if at > change.now - DAY]
        _require_pause(asked_at, change.now)
        signer.codes_asked_at = [*asked_at, change.now]
        signer.code = OneTimeCode(seed=secrets.token_hex(8), expires_at=change.now + CODE_SECONDS)
        waiting = signer.next_mail
        postponed = waiting.postponed if waiting and waiting.kind == "code" else waiting
        signer.next_mail = OwedMail(kind="code", send_at=change.now, postponed=postponed)
        change.audit("code_requested", signer=signer.id)

    return store.change(services, job, grant.actor, apply)


def confirm(services: Services, job: Job, grant: Grant, given: str, base_url: str) -> Link:
    """A link that opens the pages. No verdict is given until its try is written, so guesses in parallel all count."""
    is_right = False

    def apply(change: Change) -> None:
        nonlocal is_right
        signer = _guarded_holder(change.job, grant, change.now)
        _require_unlocked(signer)
        code = _live_code(signer, change.now)
        if code is None:
            raise Conflict("code_expired", "The code has expired, was used, or was tried too often. Ask for a new one.")
        is_right = hmac.compare_digest(given, digits_of(services, job, code))
        if is_right:
            code.tries = MAX_TRIES_A_CODE
            change.audit("code_confirmed", signer=signer.id)
        else:
            code.tries += 1
            signer.wrong_codes += 1
            change.audit("code_refused", signer=signer.id)

    store.change(services, job, grant.actor, apply)
    if not is_right:
        raise Refused("wrong_code", "This is not the code that was sent last.")
    confirmed = {"confirmed_by": "code", "expires_at": int(services.now()) + CONFIRMED_SECONDS}
    return mint_link(services, grant.model_copy(update=confirmed), base_url)


def digits_of(services: Services, job: Job, code: OneTimeCode) -> str:
    """The code itself. It takes the deployment's key to work out, so it is stored nowhere."""
    number = int(services.hasher.hash("code", job.tenant, f"{job.id}/{code.seed}"), 16)
    return str(number % 10**CODE_DIGITS).zfill(CODE_DIGITS)


def _holder(job: Job, grant: Grant) -> SignerState:
    return signer_of(job, grant.signer_id or "", grant)


def _is_guarded(job: Job, signer: SignerState, now: float) -> bool:
    signing = signing_of(job)
    return signing.needs_code and state_for(job, signing, signer, now) in MAY_SEE_THE_PACKET


def _guarded_holder(job: Job, grant: Grant, now: float) -> SignerState:
    content.require(job, now)
    signer = _holder(job, grant)
    if not _is_guarded(job, signer, now):
        raise Conflict("no_code_needed", "This link needs no code, or its request has ended.")
    return signer


def _live_code(signer: SignerState, now: float) -> OneTimeCode | None:
    code = signer.code
    return code if code and code.tries < MAX_TRIES_A_CODE and now < code.expires_at else None


def _require_unlocked(signer: SignerState) -> None:
    if signer.wrong_codes >= MAX_WRONG_TRIES_A_LINK:
        raise Forbidden("link_locked", "Too many wrong codes were entered. Ask the sender for a new link.")


def _require_pause(asked_at: list[float], now: float) -> None:
    if len(asked_at) >= MAX_CODES_A_DAY:
        message = f"A signer may ask for {MAX_CODES_A_DAY} codes in a day."
        raise OverLimit("too_many_codes", message, math.ceil(asked_at[0] + DAY - now))
    if asked_at and now < asked_at[-1] + RESEND_SECONDS:
        message = f"A code has just been sent. Wait {RESEND_SECONDS} seconds before asking for another."
        raise OverLimit("code_just_sent", message, math.ceil(asked_at[-1] + RESEND_SECONDS - now))

"""The fault campaign's careful client, which repeats whatever gets a 5xx or 429, and its webhook receiver."""

import json
import threading
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paperlane.records import signer_mail, store
from paperlane.service.services import Services
from tests.harness import Api, declare
from tests.mailbox import Mailbox, token_in

STUCK_AFTER_SECONDS = 240
SHORTENED_MAIL_WAIT_SECONDS = 15
"""How long a mail stays with a sender that may have died, or backs off. It is shortened like the lease."""
MAX_TRIES = 60
"""Of one request."""
MAX_RETRIES = 3
"""Of one job."""
RECEIVER_SECONDS = 0.3
"""Slow enough that deliveries must wait for a slot."""


class Stuck(Exception):
    pass


@dataclass
class Caller:
    api: Api
    services: Services
    mailbox: Mailbox
    template: dict
    mail_waiting_since: dict = field(default_factory=dict)
    """By outbox entry."""

    def call(self, method, path, body=None, *, token=None, key=None, also=()):
        """`token` is a link's, in place of the tenant's key. `also` lists the refusals that may come."""
        headers = {"Authorization": f"Bearer {token or self.api.api_key}"}
        if key:
            headers["Idempotency-Key"] = key
        return insist(self.api, method, path, also, json=body, headers=headers).json()

    def create(self, key, kind, files, **members):
        inputs = [declare(data, name) for name, data in files.items()]
        return self.call("POST", "/v1/jobs", {"kind": kind, "inputs": inputs, **members}, key=key)

    def upload(self, accepted, files):
        for upload in accepted["uploads"]:
            insist(self.api.plain, "PUT", upload["url"], content=files[upload["input"]], headers=upload["headers"])

    def wait_until(self, job_id, is_ready):
        """Reads the table, since polling the API would take most of the faults and of the CPU."""
        deadline = time.monotonic() + STUCK_AFTER_SECONDS
        while not is_ready(job := store.find(self.services, job_id)):
            if time.monotonic() > deadline:
                raise Stuck(f"still {job.state} after {STUCK_AFTER_SECONDS} s")
            self._hurry_mail(job)
            time.sleep(1)
        return job

    def wait(self, job_id, states):
        """A job that gives up is retried, as its admin would. The checks ask whether it had reason to."""

        def has_arrived(job):
            return job.state in states and not _has_given_up(job)

        for _ in range(MAX_RETRIES + 1):
            job = self.wait_until(job_id, lambda job: has_arrived(job) or _may_be_retried(job))
            if has_arrived(job):
                return job
            self.call("POST", f"/v1/jobs/{job_id}/retry", also=[HTTPStatus.CONFLICT])
        raise Stuck(f"gave up after each of {MAX_RETRIES} retries")

    def token_mailed_to(self, job_id, address):
        self.wait_until(job_id, lambda _: self.mailbox.to(address))
        return token_in(self.mailbox.to(address)[0])

    def _hurry_mail(self, job):
        """A mail that nobody has tried yet is left to the product, so that a lost message still shows."""
        now = time.monotonic()
        for entry, signer in signer_mail.entries(job).items():
            was_tried = signer.next_mail.claim or signer.next_mail.error
            waited = now - self.mail_waiting_since.setdefault(entry, now)
            if was_tried and waited > SHORTENED_MAIL_WAIT_SECONDS:
                self.services.queue("notify").send(entry.key.sk)


def _has_given_up(job):
    return job.state == "failed" and job.error.code == "retries_exhausted" and not job.erasure


def _may_be_retried(job):
    return _has_given_up(job) and job.cleanups_done == job.cleanups_due


def insist(client, method, url, also=(), **options):
    for _ in range(MAX_TRIES):
        response = client.request(method, url, **options)
        if response.is_success or response.status_code in also:
            return response
        if not response.is_server_error and response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
            break
        time.sleep(0.5)
    raise Stuck(f"{method} {response.url.path} was answered {response.status_code}: {response.text[:300]}")


class Receiver(ThreadingHTTPServer):
    """A webhook's receiver on loopback. It keeps each notice by its id, and counts how many come at once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.notices = {}
        self.open_requests = set()
        self.most_at_once = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        notice = json.loads(self.rfile.read(int(self.headers["content-length"])))
        receiver.notices[notice["id"]] = notice
        receiver.open_requests.add(self)
        receiver.most_at_once = max(receiver.most_at_once, len(receiver.open_requests))
        time.sleep(RECEIVER_SECONDS)
        receiver.open_requests.remove(self)
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_message(self, *_):
        pass

"""Runs mixed jobs through a stack that misbehaves, and checks that each took effect exactly once.

    python -m bench.campaign --jobs 1000 --seed 1

The seed fixes the jobs and each fault's dice. Which call meets a fault also depends on timing.
"""

import argparse
import random
import re
import socket
import sys
import tempfile
import threading
import time
import traceback
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from bench.campaign_checks import Checks, Report, published_notices
from bench.campaign_client import STUCK_AFTER_SECONDS, Caller, Receiver, Stuck
from bench.campaign_jobs import stories
from paperlane.errors import Transient
from paperlane.jobs import views
from paperlane.records import store
from paperlane.records.states import RUNNING
from paperlane.service.schedule import SHARDS, SWEEP_SECONDS, due_in_shard
from tests.harness import deployed
from tests.mailbox import Mailbox

FUNCTIONS = ("api", "validate", "workflow", "ocr_worker", "pdf_worker", "notify", "sweeper")
WRITES = ("TransactWriteItems", "PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "PutObject", "DeleteObjects")
SIGNALS = ("StartExecution", "SendTaskSuccess", "SendTaskFailure", "SendMessage", "PutEvents", "Invoke")
LEASE_SECONDS = 5
SWEEP_EVERY_SECONDS = 4
"""The schedule's minute, shortened like the lease."""
IN_FLIGHT = 24
OUTAGE_EVERY_SECONDS = 3
OUTAGES_AT_ONCE = 3
"""Older ones pass. Otherwise they pile up before an idle function faster than a run's last job can use them up."""
PARAMETERS = {"LeaseSeconds": str(LEASE_SECONDS), "MailFrom": "papers@acme.example"}


def campaign(count, seed):
    report, told = Report(), stories(count, seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as smtp_listener,
        Mailbox(smtp_listener) as mailbox,
        Receiver() as receiver,
        deployed(Path(folder), {"PAPERLANE_SMTP": mailbox.address}, parameters=PARAMETERS) as deployment,
        deployment.new_tenant() as api,
        every(SWEEP_EVERY_SECONDS, lambda: sweep(deployment.services)),
    ):
        template = {name: value for name, value in api.template().items() if name in ("id", "revision")}
        api.ok("POST", "/v1/webhooks", {"url": receiver.url})
        caller = Caller(api, deployment.services, mailbox, template)

        def play(story):
            try:
                story.play(caller)
            except Stuck as error:
                report.broken["stuck"].append(f"{story}: {error}")

        with misbehaving(deployment.faults, seed), ThreadPoolExecutor(IN_FLIGHT) as pool:
            list(pool.map(play, told))
        settle(deployment, receiver, [job_id for story in told for job_id in story.endings], report)
        try:
            Checks(deployment, caller, receiver, report).run(told)
        except Exception:  # A long run still shows what the other checks found.
            report.broken["checks that broke off"].append(traceback.format_exc())
        if any(report.broken.values()):
            report.histories = histories(deployment.services, report)
    return report


@contextmanager
def misbehaving(faults, seed):
    chance = random.Random(seed)

    def sometimes(probability):
        return {"probability": probability, "seed": chance.getrandbits(32)}

    rules = [
        faults.lose(**sometimes(0.01)),
        faults.duplicate(seconds=2, **sometimes(0.1)),
        faults.duplicate(**sometimes(0.1)),
        faults.delay(3, **sometimes(0.1)),
        faults.kill_before(function=FUNCTIONS, **sometimes(0.003)),
        faults.kill_after(function=FUNCTIONS, operation=WRITES + SIGNALS, **sometimes(0.006)),
        faults.fail_after(function=FUNCTIONS, operation=WRITES + SIGNALS, **sometimes(0.03)),
        faults.fail_after(operation="PutObject", body="uploads/", **sometimes(0.03)),
        faults.throttle(function=FUNCTIONS, **sometimes(0.015)),
        faults.fail(function=FUNCTIONS, **sometimes(0.005)),
    ]

    outages = deque()

    def outage():
        """The SDK retries a lone fault away. Only a run of them reaches our own code."""
        add = chance.choice([faults.throttle, faults.fail, faults.fail_after])
        outages.append(add(function=chance.choice(FUNCTIONS), service=chance.choice(["s3", "dynamodb"]), times=6))
        if len(outages) > OUTAGES_AT_ONCE:
            outages.popleft().release()

    with every(OUTAGE_EVERY_SECONDS, outage):
        yield
    for rule in (*rules, *outages):
        rule.release()


@contextmanager
def every(seconds, action):
    done = threading.Event()

    def repeat():
        while not done.wait(seconds):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def sweep(services):
    with suppress(Transient):
        services.functions.invoke("sweeper", {"look_ahead_seconds": SWEEP_SECONDS}, wait=True)


def settle(deployment, receiver, job_ids, report):
    """Waits for late jobs, the cleanups, the outbox and the webhook."""
    services = deployment.services
    deadline = time.monotonic() + STUCK_AFTER_SECONDS
    while True:
        records = store.find_many(services, job_ids)
        pending = [f"{job.id}: cleanup" for job in records if job.cleanups_done < job.cleanups_due]
        pending += [f"{job.id}: {job.state}" for job in records if job.state in RUNNING]
        soon = time.time() + 2 * SWEEP_SECONDS
        due = (entry for shard in range(SHARDS) for entry in due_in_shard(services.table, shard, soon))
        pending += [f"{entry.name}: outbox" for entry in due if entry.what == "notice"]
        undelivered = published_notices(deployment.faults.calls).keys() - set(receiver.notices)
        pending += [f"{notice_id}: webhook" for notice_id in undelivered]
        if not pending or time.monotonic() > deadline:
            report.broken["stuck"] += pending
            return
        time.sleep(SWEEP_EVERY_SECONDS)


def histories(services, report):
    """The audit events of each job that a broken promise names, since the stack is about to go."""
    lines = []
    for job in store.find_many(services, sorted(set(re.findall("job_[0-9a-f]{26}", str(report.broken))))):
        lines += [f"{job.id} {e.at} {e.actor} {e.type} {str(e.detail)[:120]}" for e in views.events(services, job)]
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments, started = parser.parse_args(), time.monotonic()
    report = campaign(arguments.jobs, arguments.seed)

    def listed(counts):
        return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))

    rows = {
        "Endings": listed(report.endings),
        "Faults injected": listed(report.faults),
        "Processes killed": listed(report.killed),
        "Attempts lost with their worker": listed(report.workers_lost),
        "Out of attempts, then retried": report.exhausted,
        "Events delivered to a webhook": report.notices,
        "Mails, and repeats among them": f"{report.mails}, {report.repeated_mails}",
        **{promise.capitalize(): len(cases) for promise, cases in report.broken.items()},
        "Seconds": round(time.monotonic() - started),
    }
    print(f"| {arguments.jobs} jobs, seed {arguments.seed} | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    cases = [f"{promise}: {case}" for promise, cases in report.broken.items() for case in cases]
    sys.exit("\n".join([*report.histories, *cases]) or None)


if __name__ == "__main__":
    main()

"""A stateful property test: no order of events breaks the record's invariants."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from paperlane.errors import CheckFailed, PaperlaneError, Refused, Throttled, Transient
from paperlane.jobs import control, steps, watchdog
from paperlane.models.evidence import CommitManifest, canonical, sha256_hex
from paperlane.models.jobs import InputStatus
from paperlane.models.retention import Retention
from paperlane.pipelines.order import Options
from paperlane.privacy import erasure, holds, purge
from paperlane.records import bucket_keys, leases, retention
from paperlane.records.change import Change
from paperlane.records.record import CommittedRevision, Job, moment
from paperlane.records.states import ENDED, MOVES, RUNNING

FAULTS = [Transient("t", ""), Throttled("t", ""), Refused("r", ""), CheckFailed("c", "")]
TASKS = ["read-0-1-1", "build-0", "collate"]
index = st.integers(0, 3)


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.now, self.attempts, self.events = 1_000.0, [], []
        self.job = Job(
            format=1,
            id="job_1",
            tenant="t",
            kind="ocr",
            state="awaiting_upload",
            created_by="test",
            workflow_version="1",
            inputs=[InputStatus(id="a", media_type="image/png", bytes=1, sha256="0", received=True, pages=1)],
            options=Options(),
            retention=Retention(),
            created_at=self.now,
            state_since=self.now,
            max_attempts=3,
            retry_window_seconds=1_800,
        )
        self.apply(lambda change: change.move("queued"))

    def apply(self, make_change):
        before, change = self.job, Change(self.job.model_copy(deep=True), "test", self.now, 30)
        try:
            make_change(change)
        except PaperlaneError:
            return
        self.job, state = change.job, before.state
        for event in change.events:
            assert event.state == state or event.state in MOVES[state]
            state = event.state
        assert state == self.job.state, "a move with no audit event"
        assert self.job.revisions[: len(before.revisions)] == before.revisions
        assert not (before.erasure and self.job.revisions != before.revisions)
        assert not (before.held and (self.job.expired, self.job.erasure) != (before.expired, before.erasure))
        self.events += change.events

    def recent_attempt(self, n):
        return self.attempts[-1 - n % len(self.attempts)] if self.attempts else ("none", "none")

    @rule(n=index, stray=st.booleans())
    def a_message_arrives(self, n, stray):
        due = list(self.job.pending_tasks()) or [self.job.final_task.name]
        task = self.recent_attempt(n)[0] if stray else due[0]
        self.attempts.append((task, attempt_id := f"attempt{len(self.attempts)}"))
        self.apply(lambda change: leases.acquire(change, task, attempt_id))

    @rule()
    def a_task_goes_well(self):
        self.a_message_arrives(0, stray=False)
        self.a_worker_finishes(0)

    @rule(n=index)
    def a_worker_finishes(self, n):
        self.apply(lambda change: leases.complete(change, *self.recent_attempt(n), {"done": 1}))

    @rule(n=index)
    def a_worker_finishes_a_chain(self, n):
        task, attempt_id = self.recent_attempt(n)
        chained = TASKS[TASKS.index(task) + 1 :] if task in TASKS else []
        self.apply(lambda change: leases.complete(change, task, attempt_id, {"done": 1 + len(chained)}, chained))

    @rule()
    def a_chain_reaches_the_final_task(self):
        self.apply(leases.start_validating)

    @invariant()
    def a_task_that_is_due_can_be_leased(self):
        if self.job.state in RUNNING and not self.job.leases and (task := self.job.lone_task):
            change = Change(self.job.model_copy(deep=True), "test", self.now, 30)
            leases.acquire(change, task.name, "next")
            assert change.job.lease_of("next")

    @rule(n=index, fault=st.sampled_from(FAULTS))
    def a_worker_fails(self, n, fault):
        self.apply(lambda change: leases.give_up(change, *self.recent_attempt(n), fault))

    @rule(n=index, outcome=st.sampled_from(["completed", "needs_review"]))
    def a_commit_is_tried(self, n, outcome):
        attempt_id, number = self.recent_attempt(n)[1], len(self.job.revisions) + 1
        manifest = CommitManifest.model_construct(
            outcome=outcome, artifacts=[], build_id="b", created_at=moment(self.now)
        )
        revision = CommittedRevision(revision=number, attempt_id=attempt_id, sha256="0", signature="s")
        self.apply(lambda change: steps.publish(change, manifest, revision))

    @rule(seconds=st.sampled_from([1, 40, 86_400 * 2, 86_400 * 100]))
    def time_passes_and_the_sweeper_comes(self, seconds):
        self.now += seconds
        self.apply(leases.reclaim_dead)
        self.apply(watchdog.enforce_deadlines)

    @rule(act=st.sampled_from([control.mark_cancelled, control.requeue, erasure.request]))
    def an_admin_acts(self, act):
        self.apply(act)

    @rule(value=st.booleans())
    def a_hold_changes(self, value):
        self.apply(lambda change: holds.set_hold(change, "on_hold", value))

    @invariant()
    def a_result_is_committed_at_most_once(self):
        assert len([event for event in self.events if event.type == "committed"]) == len(self.job.revisions) <= 1

    @invariant()
    def attempts_are_bounded_and_each_task_counts_once(self):
        assert all(task.attempts <= 3 for task in self.job.tasks.values())
        assert self.job.counts.get("done", 0) <= 3

    @invariant()
    def the_sweeper_will_come_for_a_job_that_has_not_ended(self):
        assert self.job.state in ENDED or retention.due_at(self.job) is not None

    @invariant()
    def cleanup_keeps_what_is_published_and_no_working_file(self):
        job = self.job
        for revision in job.revisions:
            assert purge.is_wanted(job, bucket_keys.manifest(job, revision.attempt_id)) != job.content_gone
        if job.state not in RUNNING and not job.leases:
            assert not any(purge.is_wanted(job, bucket_keys.working_files(job, id_) + "x") for _, id_ in self.attempts)

    @invariant()
    def the_chain_holds(self):
        for earlier, event in zip(self.events[-4:], self.events[-4:][1:], strict=False):
            assert (event.previous, event.sequence) == (earlier.hash, earlier.sequence + 1)
            assert event.hash == sha256_hex(canonical(event.model_dump(mode="json"), without="hash"))


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=200, stateful_step_count=30, deadline=None, derandomize=True)

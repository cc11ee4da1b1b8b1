// A list of jobs, with its filters and search.

import { get, poll, sleep } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { blank, button, failure, loading, select, submitButton, table } from "../lib/ui.js";
import { moment, nameOfJob, title } from "../lib/words.js";
import { can } from "./identity.js";
import { findWords, matchesOf, pager, searches } from "./lists.js";
import { TONES, isRunning, sizeOf, stateOf } from "./states.js";

const KINDS = document.body.dataset.jobKinds.split(" ");
const JOBS_A_PAGE = 25;
const BUSY_REFRESH_MS = 400;
const IDLE_REFRESH_MS = 10_000;

const NO_JOBS = ["No jobs yet", "Documents that are read, forms that are filled and packets all appear here."];

function jobLink(id, name) {
  return h("a.title", { href: `#/jobs/${id}` }, name ? [name, h("small.code", id)] : h("span.code", id));
}

/** `only` keeps the list to one kind of job, and `empty` is the heading and text for when there is none. */
export function jobList(pageSignal, { only, empty = NO_JOBS } = {}) {
  const last = searches.get(only) ?? {};
  const named = (codes) => codes.map((code) => [code, title(code)]);
  const ways = [
    ["words", "Words"],
    ["subject", "Subject"],
    ["reference", "Reference"],
    ["id", "Job id"],
  ].filter(([way]) => way !== "words" || !only); // Only documents that were read have words.
  const by = select(can("read") ? ways : ways.slice(-1), { "aria-label": "Search by", value: last.by });
  const text = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search",
    maxlength: 200,
    value: last.text,
    oninput: () => text.value || restart(),
  });
  const state = select([["", "Any state"], ...named(Object.keys(TONES))], {
    "aria-label": "State",
    value: last.state,
    onchange: () => restart(),
  });
  const kind = select([["", "Any kind"], ...named(KINDS)], {
    "aria-label": "Kind",
    value: only ?? last.kind,
    hidden: Boolean(only),
    onchange: () => restart(),
  });
  const body = h("div");
  let cursors = [],
    sought = {},
    watch = new AbortController();

  function restart(from = []) {
    const value = text.value.trim();
    if (value && by.value === "id") return (location.hash = `#/jobs/${encodeURIComponent(value)}`);
    [cursors, sought] = [from, value ? { [by.value]: value } : {}];
    state.disabled = kind.disabled = Boolean(sought.words);
    fill(body, loading());
    refresh();
  }

  function refresh() {
    if (!can("read"))
      return fill(
        body,
        blank(
          { mark: "lock" },
          "This key cannot list jobs",
          "That needs the read scope. You can still open a job by its id.",
        ),
      );
    const [[way, value] = []] = Object.entries(sought);
    searches.set(only, { by: way, text: value, state: state.value, kind: kind.value, cursors });
    watch.abort();
    watch = new AbortController();
    const signal = AbortSignal.any([pageSignal, watch.signal]);
    (sought.words ? search(signal) : follow(signal)).catch((error) => {
      if (!signal.aborted)
        fill(body, h("div.stack.padded", failure(error), h("div.row", button("Try again", refresh))));
    });
  }

  function turnTo(pages) {
    cursors = pages;
    refresh();
  }

  async function search(signal) {
    const { results, next } = await findWords(sought.words, cursors.at(-1), signal);
    const rows = results.map((each) => [jobLink(each.job_id, nameOfJob(each)), matchesOf(each)]);
    const none = blank(
      { mark: "search" },
      "No document has these words",
      "Search looks for whole words, in documents that have been read.",
    );
    fill(body, rows.length ? table(["Job", "Found"], rows) : none, pager(cursors, next, turnTo));
  }

  async function follow(signal) {
    const filters = { ...sought, state: state.value, kind: kind.value };
    const ask = () => get("/v1/jobs", { ...filters, names: true, limit: JOBS_A_PAGE, next: cursors.at(-1) });
    const isFiltered = Object.entries(filters).some(([name, value]) => value && !(only && name === "kind"));
    const none = isFiltered
      ? blank({ mark: "search" }, "No job matches", "Try other filters. A subject or reference has to match exactly.")
      : blank({}, ...empty);
    let shown;
    const draw = (page) => {
      if (shown !== (shown = JSON.stringify(page)))
        fill(body, page.jobs.length ? jobTable(page.jobs) : none, pager(cursors, page.next, turnTo));
      return !page.jobs.some(isRunning);
    };
    const first = await ask();
    signal.throwIfAborted();
    for (let isIdle = draw(first); ; isIdle = true) {
      if (isIdle) await sleep(IDLE_REFRESH_MS);
      signal.throwIfAborted();
      await poll(ask, draw, signal, () => BUSY_REFRESH_MS);
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    restart();
  };
  const finder = h("form.row.joined", { role: "search", onsubmit }, by, text, submitButton("Find", "plain"));
  restart(last.cursors);
  return {
    refresh,
    element: h(
      "section.card.flush",
      { "aria-label": "All jobs" },
      h("div.filters", finder, can("read") && h("div.row.joined", state, kind)),
      body,
    ),
  };
}

function jobTable(jobs) {
  const row = (job) => [
    jobLink(job.id, nameOfJob(job)),
    title(job.kind),
    stateOf(job),
    h("span.soft", sizeOf(job)),
    h("span.soft", moment(job.created_at)),
  ];
  return table(["Job", "Kind", "State", "Size", "Created"], jobs.map(row));
}

// What a job made: its values and findings, or its report, and its files.

import { getAll, whileFresh } from "../lib/api.js";
import { h, icon } from "../lib/dom.js";
import { download, fetchJson } from "../lib/files.js";
import { findingsCard } from "../lib/findings.js";
import { badge, button, card, table } from "../lib/ui.js";
import { day, nameOfArtifact, nameOfInput, percent, size, title } from "../lib/words.js";
import { fillReport } from "./fill-report.js";

export async function results(job) {
  const listing = whileFresh(() => getAll(`/v1/jobs/${job.id}/artifacts`, "artifacts"));
  const named = async (name) => (await listing()).artifacts.find((each) => each.name === name);
  const read = async (name) => fetchJson(await named(name));
  const files = fileList(job, (await listing()).artifacts, named);
  if (job.kind === "fill") return card("Filled forms", await fillReport(job, await read("report.json"), files));
  if (job.kind === "packet") {
    const isSealed = job.revision > 1 || !job.signers.length;
    return card(["Files", isSealed ? badge("Sealed", "good") : badge("Not sealed")], files);
  }
  if (job.kind !== "ocr") return card("Files", files);
  const found = await Promise.all(job.inputs.map(({ id }) => read(`${id}.json`)));
  const documents = found.flatMap((result, index) =>
    result.documents.map((each) => documentCard(nameOfInput(job, job.inputs[index].id), each)),
  );
  return [findingsCard(found[0].application), card("Files", files), documents];
}

function fileList(job, artifacts, named) {
  function row(artifact) {
    const { bytes, expires_at: expiry } = artifact;
    const name = job.kind === "ocr" ? nameOfArtifact(job, artifact) : artifact.name;
    const fetchIt = async () => download(await named(artifact.name), name);
    return h(
      "li",
      icon("file"),
      h("span.name", name),
      h("small", size(bytes), expiry && ` · until ${day(expiry)}`),
      button([icon("download"), "Download"], fetchIt, "small", { "aria-label": `Download ${name}` }),
    );
  }
  return h("ul.files", artifacts.map(row));
}

export function valuesTable(fields) {
  const trust = ({ value, status, needs_review: inDoubt, confidence }) => {
    if (status !== "extracted") return badge(title(status), status === "corrected" ? "info" : "good");
    if (value === null) return badge("Missing", "warn");
    return inDoubt ? badge(`${percent(confidence)} sure`, "warn") : h("span.soft", percent(confidence));
  };
  const rows = Object.entries(fields).map(([name, each]) => [
    h("span.soft", title(name)),
    each.value ?? h("i.soft", "Not found"),
    trust(each),
  ]);
  if (!rows.length) return h("p.soft", "No values were found.");
  return h("div.values", table(["Field", "Value", "Confidence"], rows));
}

function documentCard(input, { document_type: type, first_page: first, last_page: last, fields }) {
  const where = h("small", `${input}, ${first === last ? `page ${first}` : `pages ${first} to ${last}`}`);
  return card([title(type), where], valuesTable(fields));
}

"""Finds the part of a field's label that tells it from the others. A tooltip often recites its whole section first."""

import re
import textwrap

MAX_SHORT_LABEL = 60
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:No|Nr|St))(?<!\b(?:Apt|Exp))[.?],?\s+|(?<=\d):\s+|[.?]$")
BRACKETED = re.compile(r"\s*\([^()]*\)")
NUMBERING = re.compile(r"(?:(?:page|section|step|part|line|item)\s)?[\W\d]*(?:[a-z]\W*)?", re.IGNORECASE)
COMMAND = re.compile(r"^(?:please )?(?:enter|select|type|print) (?:the |your |an? )?", re.IGNORECASE)
EXPLANATION = re.compile(
    r"(?:if|see|this|for example|otherwise|then|note|tip|do not|enter (?:any|this|the amount|the result))\b",
    re.IGNORECASE,
)


def short_label(label: str) -> str:
    """The label's subject: "Head of household" for "1(c). Head of household (Check only if you're unmarried…)."."""
    label = " ".join(label.split())
    parts = (part.strip(" ,:") for part in SENTENCE_END.split(without_brackets(label)))
    sentences = [part for part in parts if not NUMBERING.fullmatch(part)]
    subjects = [sentence for sentence in sentences if not EXPLANATION.match(sentence)] or sentences or [label]
    subject = COMMAND.sub("", subjects[-1])
    needs_context = " " not in subject and subject == subjects[-1] and len(subjects) > 1
    if needs_context and len(both := f"{subjects[-2]}: {subject}") <= MAX_SHORT_LABEL:
        return both
    if len(subject) > MAX_SHORT_LABEL and label.endswith(subject):
        # With no full stop it is a run of headings, of which the nearest comes last.
        return "…" + subject[-MAX_SHORT_LABEL:].split(" ", 1)[-1][1 - MAX_SHORT_LABEL :]
    return textwrap.shorten(subject, MAX_SHORT_LABEL, placeholder="…")


def without_brackets(text: str) -> str:
    return BRACKETED.sub("", text)

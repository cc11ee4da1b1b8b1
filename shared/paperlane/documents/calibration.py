"""How well confidence tells right from wrong on a labelled set, and which thresholds would suit it."""

from __future__ import annotations

import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, ValidationError

from paperlane.documents.calibration_chart import Rates, chart
from paperlane.documents.extract.catalog import FIELD_KINDS
from paperlane.documents.extract.review import normalise
from paperlane.errors import Problem, Refused
from paperlane.models.extraction_policy import ExtractionPolicy
from paperlane.models.results import OcrResult
from paperlane.models.vocabulary import Slug, ValueKind

_DEFAULT_THRESHOLD = ExtractionPolicy().threshold
_THRESHOLDS = [step / 100 for step in range(101)]
_ENOUGH_TO_LOWER = 100
"""With fewer values than this, a set without errors is no reason to review less."""
_LOWEST_THRESHOLD = 0.5
"""Below this, a value is more likely wrong than right."""
_ALWAYS_FLAGGED = frozenset(
    {"ambiguous_date", "contradicted", "may_be_incomplete", "unclear_tick", "unsupported_script"}
)
"""Reasons that send a value to review whatever its confidence."""


class Labels(BaseModel):
    """A `<stem>.fields.json` file. A field that is left out, or null, is not judged."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    document_type: Slug
    fields: dict[Slug, str | None]

    @classmethod
    def parse(cls, data: bytes) -> Labels:
        """The labels that a file holds. Raises Refused."""
        try:
            return cls.model_validate_json(data.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise Refused("invalid_labels", "Save the labels as UTF-8.") from None
        except ValidationError as error:
            problems = [
                Problem(each["type"], each["msg"], "/" + "/".join(map(str, each["loc"]))) for each in error.errors()
            ]
            message = (
                f"{problems[0].detail}. "
                + 'Labels are JSON such as {"document_type": "w2", "fields": {"wages": "1234.56"}}.'
            )
            raise Refused("invalid_labels", message, problems) from None


@dataclass(frozen=True)
class Outcome:
    """One labelled value, beside what was extracted for it."""

    field: str
    right: bool
    missing: bool
    flagged: bool
    confidence: float
    fixed: bool
    """No threshold changes whether it is flagged."""

    def flagged_at(self, threshold: float) -> bool:
        """Whether it would go to review under this threshold."""
        return self.flagged if self.fixed else self.confidence < threshold


class FieldReport(BaseModel):
    """The counts for one field, or for all together."""

    values: int
    right: int
    wrong: int
    missing: int
    flagged: int
    silent_errors: int
    """Wrong or missing, with no flag."""
    proposed_threshold: float


class CurvePoint(BaseModel):
    """What one threshold would send to review and let through, as shares of all values."""

    threshold: float
    review_rate: float
    silent_error_rate: float


class CalibrationReport(BaseModel):
    """The result of `paperlane calibrate`."""

    schema_version: int = 1
    documents: int
    types_right: int
    target_error_rate: float
    overall: FieldReport
    fields: dict[str, FieldReport]
    auroc: float | None
    """The chance that a right value has more confidence than a wrong or missing one. None without both."""
    curve: list[CurvePoint]

    def policy(self) -> ExtractionPolicy:
        """The proposed thresholds."""
        overall = self.overall.proposed_threshold
        own = {
            name: each.proposed_threshold for name, each in self.fields.items() if each.proposed_threshold != overall
        }
        return ExtractionPolicy(threshold=overall, field_thresholds=own)

    def markdown(self) -> str:
        """The counts as a table."""
        rows = [
            f"| {name} | {each.values} | {each.right} | {each.wrong} | {each.missing} | {each.flagged} "
            f"| {each.silent_errors} | {each.proposed_threshold:.2f} |"
            for name, each in (*self.fields.items(), ("**all**", self.overall))
        ]
        head = "| Field | Values | Right | Wrong | Missing | Flagged | Errors with no flag | Proposed threshold |"
        auroc = "not defined" if self.auroc is None else f"{self.auroc:.3f}"
        summary = f"Types right: {self.types_right} of {self.documents}. AUROC: {auroc}."
        return "\n".join([head, "|---" * 8 + "|", *rows, "", summary, ""])

    def svg(self) -> str:
        """The curve as a chart."""
        rates = {point.threshold: Rates(point.review_rate, point.silent_error_rate) for point in self.curve}
        proposed = self.overall.proposed_threshold
        return chart(list(rates.values()), self.target_error_rate, rates[proposed], proposed)


def calibrate(pairs: Iterable[tuple[Labels, OcrResult]], target_error_rate: float = 0.01) -> CalibrationReport:
    """Proposes the lowest thresholds that leave at most `target_error_rate` of values wrong with no flag."""
    pairs = list(pairs)
    everything = [outcome for labels, result in pairs for outcome in outcomes(labels, result)]
    if not everything:
        raise Refused("no_labels", "No labelled field was found. Put a <stem>.fields.json beside each document.")
    by_field = defaultdict(list)
    for outcome in everything:
        by_field[outcome.field].append(outcome)
    overall = _report(everything, target_error_rate, _DEFAULT_THRESHOLD)
    return CalibrationReport(
        documents=len(pairs),
        types_right=len([labels for labels, result in pairs if labels.document_type == result.document_type]),
        target_error_rate=target_error_rate,
        overall=overall,
        fields={
            name: _report(each, target_error_rate, overall.proposed_threshold)
            for name, each in sorted(by_field.items())
        },
        auroc=_auroc(everything),
        curve=[_point(everything, threshold) for threshold in _THRESHOLDS],
    )


def outcomes(labels: Labels, result: OcrResult) -> list[Outcome]:
    """How each labelled field of one document came out."""
    return [_outcome(name, expected, result) for name, expected in labels.fields.items() if expected is not None]


def _outcome(name: str, expected: str, result: OcrResult) -> Outcome:
    field = result.fields.get(name)
    if not field or field.value is None:
        return Outcome(name, right=False, missing=True, flagged=result.needs_review, confidence=0, fixed=True)
    return Outcome(
        name,
        right=same_value(_normalised(name, expected, field.kind), field.value, field.kind),
        missing=False,
        flagged=field.needs_review,
        confidence=field.confidence,
        fixed=not _ALWAYS_FLAGGED.isdisjoint(field.reasons),
    )


def same_value(expected: str, found: str, kind: ValueKind) -> bool:
    """Whether two values agree. Text may differ in case, spacing and punctuation, but not in its accents."""
    if kind in ("date", "money", "number"):
        return expected == found
    expected_words, found_words = _words(expected), _words(found)
    if kind == "name" and sorted(expected_words) == sorted(found_words):
        return True
    return "".join(expected_words) == "".join(found_words)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def _normalised(name: str, expected: str, kind: ValueKind) -> str:
    try:
        return normalise(expected, kind)
    except Refused as error:
        field = name if name in FIELD_KINDS else "a field of your own"
        raise Refused("invalid_labels", f"A label for {field} cannot be read. {error.message}") from None


def _report(judged: Sequence[Outcome], target: float, current: float) -> FieldReport:
    errors = [each for each in judged if not each.right]
    return FieldReport(
        values=len(judged),
        right=len(judged) - len(errors),
        wrong=len([each for each in errors if not each.missing]),
        missing=len([each for each in errors if each.missing]),
        flagged=len([each for each in judged if each.flagged]),
        silent_errors=len([each for each in errors if not each.flagged]),
        proposed_threshold=_proposed_threshold(judged, target, current),
    )


def _proposed_threshold(judged: Sequence[Outcome], target: float, current: float) -> float:
    """The lowest threshold that meets the target, or that comes as near to it as any can."""
    lowest = _LOWEST_THRESHOLD if len(judged) >= _ENOUGH_TO_LOWER else max(current, _LOWEST_THRESHOLD)
    unavoidable = _point(judged, math.inf).silent_error_rate
    for threshold in _THRESHOLDS:
        if threshold >= lowest and _point(judged, threshold).silent_error_rate <= max(target, unavoidable):
            return threshold
    return 1.0


def _point(judged: Sequence[Outcome], threshold: float) -> CurvePoint:
    passed = [each for each in judged if not each.flagged_at(threshold)]
    errors = [each for each in passed if not each.right]
    return CurvePoint(
        threshold=threshold,
        review_rate=1 - len(passed) / len(judged),
        silent_error_rate=len(errors) / len(judged),
    )


def _auroc(judged: Sequence[Outcome]) -> float | None:
    wrong = sorted(each.confidence for each in judged if not each.right)
    right = [each.confidence for each in judged if each.right]
    if not wrong or not right:
        return None
    # The mean of the two places counts each wrong value below as one, and each tie as a half.
    outranked = sum(bisect_left(wrong, each) + bisect_right(wrong, each) for each in right) / 2
    return outranked / (len(wrong) * len(right))

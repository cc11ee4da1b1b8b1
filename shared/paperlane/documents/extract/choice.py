"""The choice of a value for each field of one document, with the probability that it is right."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from paperlane.documents.extract.candidates import FIGURES, Candidate, Clues, comparable
from paperlane.documents.extract.clues import candidates_for
from paperlane.documents.extract.content import Content
from paperlane.documents.extract.ranker import Ranker, Rankers, Scores, probabilities
from paperlane.documents.extract.ties import Option, Shortlists, add_tie_clues, contradicted, is_checked
from paperlane.documents.extract.vocabulary import FAINT, word_list
from paperlane.documents.text import tokens
from paperlane.models.vocabulary import ValueKind

_SHORTLIST = 6
_PLAIN = 0.9
"""A value that is this likely by its label and place stands even if the sums speak against it: it may be forged."""
_LEAST_PROBABILITY = 0.05
"""A value that is less likely than this is no help to a reviewer, so the field counts as missing."""
_GUESSED_WORD = 0.25
"""OCR's confidence in a word that it only guessed. The fit sees too few of these to learn how bad they are."""
_MOST_IF_GUESSED = 0.5
_ODD_NUMBER = re.compile(r"(?i)\d[a-z]+\d?1|\d[io]|[io]\d")
_MIXED_NUMBER = re.compile(r"\d[A-Z]+\d*[01]")
_ODD_WORD = re.compile(r"\bl[^aeiouyéè'\W]|[a-z]\d|\b(?:[A-Z][a-z]+|P)I\b|[A-Z]{2}[a-z]\b|[A-Z]0|°|\bWW|\d [NS]?WV\b")


@dataclass(frozen=True)
class Choice:
    """The likeliest value of a field."""

    best: Candidate
    place: float
    """The probability that this print is the field's value."""
    rival: float
    """The probability that another candidate is."""
    reading: float
    """The probability that the print was read without a mistake."""
    doubts: list[str]
    """Reasons to flag it at any threshold."""


def choose(content: Content, rankers: Rankers) -> dict[str, Choice]:
    """The choice for each field that has a likely enough candidate."""
    found = {name: candidates_for(content, name) for name in content.spec.fields}
    shortlists = shortlisted(content, found, rankers.places)
    likeliest = {name: _likeliest(options, rankers.ties) for name, options in shortlists.items() if options}
    chosen = {name: option for name, option in likeliest.items() if option}
    in_conflict = set(contradicted(content, chosen))
    choices = {}
    for name, best in chosen.items():
        doubts = _doubts(content, name, best)
        clues = reading_clues(content, best, content.spec.fields[name].kind)
        reading = float(probabilities(rankers.readings.scores([clues]))[0])
        if all(map(_has_guessed_word, best.places)) and not is_checked(best):
            reading = min(reading, _MOST_IF_GUESSED)
        choices[name] = Choice(
            best=best.places[0],
            place=best.probability,
            rival=sum(each.probability for each in shortlists[name] if each is not best),
            reading=reading,
            doubts=["contradicted", *doubts] if name in in_conflict else doubts,
        )
    return choices


def shortlisted(content: Content, found: Mapping[str, list[Candidate]], places: Ranker) -> Shortlists:
    """The best few values of each field, with the clues by which to choose among them."""
    scores = places.scores([candidate.clues for candidates in found.values() for candidate in candidates])
    shortlists = {}
    for name, candidates in found.items():
        own, scores = scores[: len(candidates)], scores[len(candidates) :]
        shortlists[name] = _options(candidates, own, content.spec.fields[name].kind)
    add_tie_clues(content, shortlists)
    return shortlists


def reading_clues(content: Content, option: Option, kind: ValueKind) -> Clues:
    """The clues to whether a value was read without a mistake."""
    best = option.places[0]
    words = [word for span in best.spans for word in span.words]
    if all(word.source != "ocr" for word in words):
        return {"own_text": True}
    repeated = len({each.spans[0].cell for each in option.places if each.value == best.value}) > 1
    misreading = _doubt(best.reading)
    page = content.sheet_of(best.spans[0]).cells.spans
    is_text = kind not in FIGURES
    return {
        "misreading": misreading,
        "unconfirmed_misreading": 0 if repeated or is_checked(option) else misreading,
        "poor_page": _doubt(float(np.mean([cell.cell.words[0].confidence for cell in page]))),
        "checked": is_checked(option),
        "repeated": repeated,
        "free_text": is_text,
        "characters": math.log1p(len(best.value)),
        "accents": is_text and (content.is_foreign or not best.value.isascii()),
        "lookalikes": not is_checked(option) and _has_lookalikes(content, best, kind),
        "sign_may_be_a_five": kind == "money" and not repeated and _may_begin_with_sign(content, option),
        "mixed_number": kind == "identifier" and not is_checked(option) and bool(_MIXED_NUMBER.search(best.value)),
        **(_spelling_clues(best.value) if kind in ("name", "organization") and not repeated else {}),
    }


def _may_begin_with_sign(content: Content, option: Option) -> bool:
    """OCR can read "$9,650" as "59,650"."""
    best = option.places[0]
    is_unsigned_five = best.spans[0].text.startswith("5") and not best.clues.get("currency_sign")
    return is_unsigned_five and not is_checked(option) and "$" in content.text


def _likeliest(options: list[Option], ties: Ranker) -> Option | None:
    """The best option once the other fields have had their say, which also sets each option's probability."""
    plain = options[0] if options[0].probability >= _PLAIN else None
    for option, probability in zip(options, probabilities(ties.scores([each.clues for each in options])), strict=True):
        option.probability = float(probability)
    best = max(options, key=lambda option: option.probability)
    return plain or (best if best.probability >= _LEAST_PROBABILITY else None)


def _doubts(content: Content, name: str, option: Option) -> list[str]:
    """The reasons to flag a value whatever the rankers make of it. One place that is free of doubt clears it."""
    field, best = content.spec.fields[name], option.places[0]
    doubts = list(best.doubts) if all(each.doubts for each in option.places) else []
    is_guess = field.kind in ("date", "money") and not any(map(_is_introduced, option.places))
    if is_guess and not is_checked(option) and content.spec.shape != "card":
        # A guess is what remains when the true value was not read, however clearly the guess itself is printed.
        doubts.append("weak_match")
    if (
        field.kind == "name"
        and content.drops_marks
        and best.value.isascii()
        and any(word.source == "ocr" for word in best.spans[0].words)
    ):
        doubts.append("hard_to_read")
    return doubts


def _has_guessed_word(candidate: Candidate) -> bool:
    return any(word.confidence < _GUESSED_WORD for span in candidate.spans for word in span.words)


def _is_introduced(figure: Candidate) -> bool:
    """Whether it has a label, is one end of a range, or is the total of a column with the right heading."""
    clues = figure.clues
    if clues.get("month_only") and not clues["month_named"]:
        # "Kontoauszug 8/2023" is the year's eighth statement.
        return clues.get("label_strength", 0) > FAINT
    is_total = clues.get("column_total") and clues.get("column_fits", 0) > 0
    return bool(clues.get("label_strength") or clues.get("range_joined") or is_total)


def _options(candidates: list[Candidate], scores: Scores, kind: ValueKind) -> list[Option]:
    """The places that print one value pool their odds."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-scores, kind="stable").tolist():
        groups[comparable(candidates[index].value, kind)].append(index)
    shares = probabilities(scores)
    options = []
    for indexes in sorted(groups.values(), key=lambda each: -shares[each].sum())[:_SHORTLIST]:
        clues = {"score": float(np.logaddexp.reduce(scores[indexes])), f"kind_{kind}": True}
        options.append(Option([candidates[index] for index in indexes], float(shares[indexes].sum()), clues))
    return options


def _spelling_clues(text: str) -> Clues:
    """A word that no list knows has nothing to vouch for it, and one letter from a known word is a warning."""
    lists = [word_list(name) for name in ("given_names", "surnames", "legal_forms", "organization", "common")]
    unknown = [word for word in tokens(text) if len(word) > 2 and not any(word in each for each in lists)]
    nearest = (
        process.extractOne(word, each, scorer=Levenshtein.distance, score_cutoff=1)
        for word in unknown
        for each in lists
    )
    return {"unknown_words": min(2, len(unknown)), "nearly_a_known_word": any(nearest)}


def _has_lookalikes(content: Content, candidate: Candidate, kind: ValueKind) -> bool:
    """Whether it holds what OCR confuses, and is sure of: 1 and I, m and rn, N and Ñ, 5 and a dollar sign."""
    text = " ".join(span.text for span in candidate.spans)
    if kind in FIGURES:
        return kind == "money" and text.startswith("5") and "$" in content.text
    if kind == "identifier":
        return bool(_ODD_NUMBER.search(text))
    known = word_list("given_names"), word_list("surnames")
    joined = any(word.replace("m", "rn") in each and word not in each for word in tokens(text) for each in known)
    return joined or bool(_ODD_WORD.search(text))


def _doubt(confidence: float) -> float:
    """0 for a sure reading, about 1 at 0.9 and about 2 at 0.3."""
    return math.log10(1 + 100 * (1 - min(1.0, confidence)))

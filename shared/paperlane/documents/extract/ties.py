"""What the best values of a document's fields say of one another: sums, bounds, and names that head addresses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from paperlane.documents.extract.candidates import FIGURES, Candidate, Clues, comparable
from paperlane.documents.extract.content import Content
from paperlane.documents.extract.dates import days_between
from paperlane.documents.extract.layout import Span
from paperlane.documents.extract.names import bare_name
from paperlane.documents.extract.vocabulary import LIKELY
from paperlane.models.extraction_policy import Bound
from paperlane.models.vocabulary import ValueKind

_SUM_CLUES = {"sum_holds", "sum_explained"}
_TERMS_TRIED = 2
_NEXT_LINE = 2.5


@dataclass(eq=False)
class Option:
    """One value for a field, with every place that prints it, the likeliest first."""

    places: list[Candidate]
    probability: float
    clues: Clues

    @property
    def value(self) -> str:
        """The value as its likeliest place spells it."""
        return self.places[0].value


Shortlists = Mapping[str, list[Option]]


def add_tie_clues(content: Content, shortlists: Shortlists) -> None:
    """Adds the clues that come from other fields. Each counts as much as the value that gives it is likely."""
    for formula in content.spec.sums:
        _add_sum(content, shortlists, *sum_terms(formula))
    for bound in content.spec.bounds:
        _add_bound(content, shortlists, bound)
    fields = content.spec.fields
    for name, other_name in product(shortlists, repeat=2):
        field, other_field = fields[name], fields[other_name]
        if name == other_name or (field.kind != other_field.kind and field.kind in FIGURES):
            continue
        for option, other in product(shortlists[name], shortlists[other_name]):
            if _share_print(option.places[0], other.places[0]):
                _raise(option, "print_is_anothers", other.probability)
            if field.party and other_field.party:
                _add_party(option, field.kind, other, other_field.kind, field.party == other_field.party)


def contradicted(content: Content, chosen: Mapping[str, Option]) -> Iterator[str]:
    """The fields whose chosen values cannot all be right."""
    fields = content.spec.fields
    for bound in content.spec.bounds:
        pair = bound.field, bound.against
        if chosen.keys() >= set(pair) and not _within(content, bound, chosen[pair[0]], chosen[pair[1]]):
            # Where one of the two is borne out by a sum, the fault lies with the other.
            unchecked = [name for name in pair if not is_checked(chosen[name])]
            # So it does where the other is only a guess.
            unchecked = [name for name in unchecked if chosen[name].probability < 1 / 2] or unchecked
            yield from unchecked or (pair if _ratio_is_impossible(bound, chosen) else ())
    for formula in content.spec.sums:
        result, terms = sum_terms(formula)
        names = [result, *terms]
        if all(name in chosen and not fields[name].supporting for name in names):
            total = sum(sign * Decimal(chosen[name].value) for name, sign in terms.items())
            yield from names if total != Decimal(chosen[result].value) else ()
    yield from (name for name, option in chosen.items() if option.clues.get("rival_adds_up", 0) > 1 / 2)
    for name, other in product(chosen, repeat=2):
        shared = name != other and _share_print(chosen[name].places[0], chosen[other].places[0])
        if shared and chosen[other].probability >= min(chosen[name].probability, 1 / 2):
            yield name


def is_checked(option: Option) -> bool:
    """Whether a sum or a check digit bears the value out."""
    by_sum = max(option.clues.get(clue, 0) for clue in _SUM_CLUES) > 1 / 2
    by_digit = any(each.clues.get("check_digit_holds") or each.clues.get("zone_agrees") for each in option.places)
    return by_sum or by_digit


def _ratio_is_impossible(bound: Bound, chosen: Mapping[str, Option]) -> bool:
    """Deductions can take most of the pay, if they add up. They cannot add to it."""
    return bound.most == 1 and Decimal(chosen[bound.field].value) > Decimal(chosen[bound.against].value)


def _raise(option: Option, clue: str, strength: float) -> None:
    option.clues[clue] = max(option.clues.get(clue, 0), strength)


def sum_terms(formula: str) -> tuple[str, dict[str, int]]:
    """The result of "a = b + c - d", and each term with its sign."""
    result, _, *rest = formula.split()
    signs = [1, *(1 if sign == "+" else -1 for sign in rest[1::2])]
    return result, dict(zip(rest[::2], signs, strict=True))


def _add_sum(content: Content, shortlists: Shortlists, result: str, terms: dict[str, int]) -> None:
    """The first term leads to the result by the other terms, or by amounts that are printed without a total."""
    first, *others = terms
    choices = [[None, *shortlists[name][:_TERMS_TRIED]] for name in others]
    changes: dict[Decimal, list[Option]] = {}
    for picked in product(*choices):
        used = [(terms[name], option) for name, option in zip(others, picked, strict=True) if option]
        if used:
            change = sum((sign * Decimal(option.value) for sign, option in used), Decimal(0))
            changes.setdefault(change, []).extend(option for _, option in used)
    only_deducts = all(terms[name] < 0 for name in others)
    for start, end in product(shortlists[first], shortlists[result]):
        before, after = Decimal(start.value), Decimal(end.value)
        if before == after and _share_print(start.places[0], end.places[0]):
            continue
        if after - before in changes and before != after:
            clue = "sum_holds"
            for term in changes[after - before]:
                _raise(term, clue, start.probability * end.probability)
        elif content.sums.explains(before - after) if only_deducts else content.sums.explains_change(before, after):
            clue = "sum_explained"
        else:
            continue
        _raise(start, clue, end.probability)
        _raise(end, clue, start.probability)
    _add_balancing_rival(shortlists[first])


def _add_balancing_rival(options: list[Option]) -> None:
    """Where the sum starts from another total, the label may name a part of the amount, or the year's."""
    totals = [each for each in options if any(place.clues.get("column_total") for place in each.places)]
    best = max((max(each.clues.get(clue, 0) for clue in _SUM_CLUES) for each in totals), default=0)
    for option in options:
        if not option.clues.keys() & _SUM_CLUES:
            option.clues["rival_adds_up"] = best


def _add_bound(content: Content, shortlists: Shortlists, bound: Bound) -> None:
    for option, against in product(shortlists[bound.field], shortlists[bound.against]):
        clues = ["bound_kept" if _within(content, bound, option, against) else "bound_broken"]
        if option.value == against.value:
            clues.append("equals_bound_field")
        if any(_follows(a.spans[0], b.spans[0]) for a, b in product(option.places, against.places)):
            clues.append("next_to_bound_field")
        for clue in clues:
            option.clues[clue] = option.clues.get(clue, 0) + against.probability
            against.clues[clue] = against.clues.get(clue, 0) + option.probability


def _within(content: Content, bound: Bound, option: Option, against: Option) -> bool:
    if content.spec.fields[bound.field].kind == "date":
        return bound.least <= days_between(against.value, option.value) <= bound.most
    return bound.least * float(against.value) <= float(option.value) <= bound.most * float(against.value)


def _follows(span: Span, other: Span) -> bool:
    """Whether it stands later in the other's row, or right under it."""
    lines = (span.middle - other.middle) / span.height
    in_row = abs(lines) < 1 / 2 and span.left > other.left
    under = 1 / 2 < lines < _NEXT_LINE and abs(span.right - other.right) < span.height
    return span.cell.page == other.cell.page and (in_row or under)


def _add_party(option: Option, kind: ValueKind, other: Option, other_kind: ValueKind, same_party: bool) -> None:
    if (kind == "address") == (other_kind == "address"):
        if comparable(option.value, "name") == comparable(other.value, "name"):
            _raise(option, "print_is_anothers", other.probability)
        return
    address, name = (option, other) if kind == "address" else (other, option)
    headings = {comparable(bare_name(line).text, "name") for each in address.places for line in each.companions}
    clue = "goes_with_own_party" if same_party else "goes_with_other_party"
    cells = {line.cell for each in address.places for line in each.companions[:1]}
    if comparable(name.value, "name") in headings or name.places[0].spans[0].cell in cells:
        _raise(option, clue, other.probability)
        labelled = max(each.clues.get("label_strength", 0) for each in other.places) >= LIKELY
        _raise(option, f"{clue}_by_label", other.probability if labelled else 0)


def _share_print(one: Candidate, other: Candidate) -> bool:
    """One print serves one field. Only a month gives two, as does a line of a machine-readable zone."""
    a, b = one.spans[0], other.spans[0]
    return a.cell is b.cell and (a.start, a.end) == (b.start, b.end) and not a.month and "from_zone" not in one.clues

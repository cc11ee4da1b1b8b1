"""The candidates for each field, with every clue to whether one stands in the right place."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from statistics import median

from paperlane.documents.extract.amount_candidates import amounts, numbers
from paperlane.documents.extract.candidates import FIGURES, Candidate, Clues, comparable
from paperlane.documents.extract.catalog import FieldSpec
from paperlane.documents.extract.content import Content
from paperlane.documents.extract.date_candidates import dates
from paperlane.documents.extract.layout import Cell, Span, overlap
from paperlane.documents.extract.links import DIRECT, Link, ends_in_colon, is_claimed, link, nearest_before
from paperlane.documents.extract.mrz import with_zone
from paperlane.documents.extract.party_candidates import addresses, organizations, people
from paperlane.documents.extract.sheet import QUALIFIERS, Sheet, is_prose, meaningful_words
from paperlane.documents.extract.stand_ins import bare_labels, may_stand_in
from paperlane.documents.extract.tables import SCOPE_CLUES, label_fit
from paperlane.documents.extract.text_candidates import identifiers, texts
from paperlane.documents.extract.vocabulary import FAINT, LIKELY, SURE, word_list
from paperlane.documents.text import fold, key, tokens
from paperlane.models.vocabulary import ValueKind

_SOURCES: dict[ValueKind, Callable[[Content, str, FieldSpec], Iterable[Candidate]]] = {
    "text": texts,
    "name": people,
    "organization": organizations,
    "address": addresses,
    "date": dates,
    "money": amounts,
    "number": numbers,
    "identifier": identifiers,
}
_MOST_CANDIDATES = 120
"""For one field. Past that, those in the middle of a long document are dropped."""
_NEXT_LINE = 2.4
_CODE_REACH = 4
_SECTION_SLACK = 3
_CODE = re.compile(r"(?:^|\s)(\d ?[a-d]?)[.,:]? ?$")
_NAME_PARTS = {":surname", ":given_names"}
_TITLES = {":elsewhere", ":summary"}
_OTHER_PARTY = {"holder": ":issuer", "issuer": ":holder"}


def candidates_for(content: Content, name: str) -> list[Candidate]:
    """A field's candidates, in reading order."""
    field = content.spec.fields[name]
    if field.is_only_described:
        return []
    found = list(_SOURCES[field.kind](content, name, field))
    found.sort(key=lambda each: (each.spans[0].cell.page, each.spans[0].middle))
    if len(found) > _MOST_CANDIDATES:
        del found[_MOST_CANDIDATES // 2 : -_MOST_CANDIDATES // 2]
    found = list(with_zone(content, name, found))
    links = {candidate: _links(content, name, candidate) for candidate in found}
    found = [each for each in found if links[each] or _may_lack_label(content, name, each)]
    placings = _placings(links)
    bare = bare_labels(content, name, links)
    shared = _field_clues(content, name)
    unanswered = max((each.concepts[name] for each in bare), default=0)
    for candidate in found:
        sheet = content.sheet_of(candidate.spans[0])
        best = max(links[candidate], key=lambda each: _promise(each, name), default=None)
        candidate.clues |= shared | _position_clues(content, sheet, candidate) | _code_clues(content, field, candidate)
        candidate.clues |= _neighbour_clues(sheet, name, candidate)
        candidate.clues |= _section_clues(content, name, candidate.spans[0], best)
        for each in links[candidate]:
            clue = f"label_{each.placing}"
            candidate.clues[clue] = max(candidate.clues.get(clue, 0), each.label.concepts[name])
        if best:
            candidate.clues |= _label_clues(content, name, best, placings[best.label])
            if best.placing == "under" and candidate.clues.get("column_head_distance", 0) > best.distance + _NEXT_LINE:
                # The label begins a new column, so the heading far above it belongs to another table.
                candidate.clues["column_fits"] = candidate.clues["column_of_quantities"] = 0
        candidate.clues["best_unanswered_label"] = 0 if _direct_label(candidate) == SURE else unanswered
        if may_stand_in(content, name, candidate, best, bare):
            candidate.doubts.append("weak_match")
    if field.kind == "money" and field.column == "ytd":
        # The year's amount shares its labels with the period's, so something more must mark it.
        found = [each for each in found if any(each.clues.get(clue, 0) > 0 for clue in SCOPE_CLUES)]
    _add_rivalry(content, found, field)
    return _without_bare_streets(found) if field.kind == "address" else found


def _without_bare_streets(found: list[Candidate]) -> list[Candidate]:
    """A bill may label only the street, and print the whole address on its payment slip."""
    whole = [key(each.value) for each in found if each.clues.get("address_whole") and not each.doubts]
    return [each for each in found if not (each.doubts and any(_extends(other, key(each.value)) for other in whole))]


def _extends(longer: str, shorter: str) -> bool:
    return longer != shorter and longer.startswith(shorter)


def _links(content: Content, name: str, candidate: Candidate) -> list[Link]:
    spans = candidate.spans
    sheet, field = content.sheet_of(spans[0]), content.spec.fields[name]
    top = next((each for each in spans if each.bottom < spans[0].middle), spans[0])
    fits_range = max(candidate.clues.get(clue, 0) for clue in ("range_fits", "pair_fits")) > 0
    found: list[Link] = []
    for label in sheet.labels(name):
        ways = [link(sheet, label, spans[-1] if label.top > spans[-1].middle else top)]
        if field.kind == "date" and fits_range and _is_shared(content, label, "date"):
            ways += [link(sheet, label, other) for other in candidate.companions]
        found += [way for way in ways if way]
    # Cards set no label under its value.
    return [way for way in found if way.placing != "over" or content.spec.shape != "card"]


def _may_lack_label(content: Content, name: str, candidate: Candidate) -> bool:
    """A date or an amount that a label of something else introduces is no candidate."""
    field, span = content.spec.fields[name], candidate.spans[0]
    if field.kind not in ("date", "money") or "from_zone" in candidate.clues:
        return True
    if candidate.clues.get("range_joined") and field.part:
        return True
    sheet = content.sheet_of(span)
    before = nearest_before(sheet.pieces, span)
    is_anothers = before and before.concepts and is_claimed(sheet, span, [name])
    return not field.supporting and not is_anothers


def _promise(way: Link, name: str) -> tuple[bool, float, int, float]:
    """An order for the links of one candidate. The first is the one that its clues describe in full."""
    is_plain = way.placing in ("beside", "under", "along", "down")
    return is_plain, way.label.concepts[name], -way.between, -way.distance


def _placings(links: dict[Candidate, list[Link]]) -> dict[Span, dict[str, float]]:
    """For each label, how near its nearest candidate is on each side."""
    placings: dict[Span, dict[str, float]] = defaultdict(dict)
    for ways in links.values():
        for way in ways:
            nearest = placings[way.label]
            nearest[way.placing] = min(way.distance, nearest.get(way.placing, way.distance))
    return placings


def _field_clues(content: Content, name: str) -> Clues:
    field = content.spec.fields[name]
    return {
        f"kind_{field.kind}": True,
        "on_card": content.spec.shape == "card",
        "in_letter": content.spec.shape == "letter",
        "wants_holder": field.party == "holder",
        "wants_issuer": field.party == "issuer",
        "issuer_is_wanted_too": any(each.party == "issuer" for each in content.spec.fields.values()),
        "wants_section": bool(field.under) and not field.party,
    }


def _label_clues(content: Content, name: str, way: Link, placings: dict[str, float]) -> Clues:
    label, field = way.label, content.spec.fields[name]
    sheet = content.sheet_of(label)
    mates = [mate for mate in sheet.cellmates(label) if not mate.is_value]
    words_before = [mate for mate in mates if mate.start < label.start and not mate.concepts.keys() & QUALIFIERS]
    words_after = [mate for mate in mates if mate.start > label.start and not mate.concepts]
    meanings = label.concepts.keys() & content.spec.fields.keys()
    twins = [each for _, each in content.labels(name) if each.concepts.keys() >= meanings]
    twins = [each for each in twins if _is_shared(content, each, field.kind) or key(each.text) == key(label.text)]
    clues: Clues = {
        "label_strength": label.concepts[name],
        "label_distance": way.distance,
        "label_between": way.between,
        "label_offset": way.offset,
        "label_is_heading": label in sheet.headings,
        "label_has_colon": ends_in_colon(label),
        # Other words may change its meaning, as in "gross pay subject to tax".
        "label_words_before": sum(meaningful_words(mate) for mate in words_before if not mate.concepts.get(name)),
        "label_words_after": sum(map(meaningful_words, words_after)) if field.kind in FIGURES else 0,
        "label_of_part": any(each.concepts.keys() & _NAME_PARTS for each in (label, *mates)),
        "label_is_narrowed": any(label.start - mate.end <= 1 and meaningful_words(mate) for mate in words_before),
        "label_in_prose": is_prose(label.cell),
        "label_is_shared": _is_shared(content, label, field.kind),
        "label_twins_before": twins.index(label),
        "label_twins_after": len(twins) - 1 - twins.index(label),
    }
    is_altered = clues["label_words_before"] or clues["label_words_after"] or clues["label_of_part"]
    if way.placing in ("beside", "under") and label in sheet.headings and not is_altered:
        is_answer = way.placing == "beside" and ends_in_colon(label)
        clues["label_plain_with_colon" if is_answer else "label_plain"] = label.concepts[name]
    clues |= {f"label_also_{each}": True for each in (*DIRECT, "down") if each in placings and each != way.placing}
    if way.placing in ("under", "over"):
        clues["label_has_nearer"] = way.distance - min(placings.get(each, way.distance) for each in ("under", "over"))
    if field.column:
        clues["label_fits"] = label_fit(sheet, label, field.column)
    if field.part and clues["label_is_shared"] and len(twins) > 1:
        # "Balance on 1 May" opens the period and "Balance on 31 May" closes it.
        is_first = label is twins[0]
        clues["label_order_fits"] = 1 if is_first == (field.part == "start") else -1
    return clues


def _is_shared(content: Content, label: Span, kind: ValueKind) -> bool:
    """Whether it is a label of two fields of this kind, as "Period" is."""
    fields = content.spec.fields
    return len([name for name in label.concepts if name in fields and fields[name].kind == kind]) > 1


def _neighbour_clues(sheet: Sheet, name: str, candidate: Candidate) -> Clues:
    """Whether some other label, known or not, introduces the value."""
    clues: Clues = {}
    own = {name, *_NAME_PARTS} if "parts_placed_alike" in candidate.clues else {name}
    value = candidate.spans[0]
    before = nearest_before(sheet.pieces, value)
    above = next(iter(sheet.pieces.above(value, _NEXT_LINE)), None)
    for side, piece in (("before", before), ("above", above)):
        if piece is None or piece.concepts.keys() & own:
            continue
        if piece.is_value:
            clues[f"value_{side}"] = True
        elif piece.concepts.keys() & QUALIFIERS:
            continue
        elif max(piece.concepts.values(), default=0) > FAINT:
            clues[f"other_label_{side}"] = True
        else:
            clues[f"words_{side}"] = True
    if before and not before.concepts.keys() & own:
        clues["nearness_before"] = 1 / (1 + max(0, value.left - before.right) / value.height)
        clues["other_colon_before"] = ends_in_colon(before) and not before.concepts.keys() & QUALIFIERS
    after = sheet.pieces.right_of(value)[:1]
    clues["amount_after"] = any(each.amount for each in after)
    clues["colon_after"] = ends_in_colon(value)
    return clues


def _section_clues(content: Content, name: str, value: Span, way: Link | None) -> Clues:
    """Whether the nearest heading, in the value's column and across the page, is the field's own or another's."""
    sheet = content.sheet_of(value)
    left = way.label.left if way and way.placing in ("beside", "along") else value.left
    slack = _SECTION_SLACK * value.height
    is_sure = way and way.label.concepts[name] == SURE
    earlier = [
        (heading, sign)
        for heading, sign in _section_headings(content, sheet, name)
        if heading.middle < value.bottom and heading.left < value.right
        if content.spec.fields[name].party or not (way and heading is way.label)
        if heading.middle < value.top or heading.right < value.centre
        if not (is_sure and sign < 0 and _has_own_value(heading))
    ]
    in_column = [(heading, sign) for heading, sign in earlier if heading.right > left - slack]
    clues: Clues = {}
    for scope, headings in (("column", in_column), ("page", earlier)):
        level = [each for each in headings if headings[-1][0].middle - each[0].middle < value.height / 2]
        if level:
            heading, sign = min(level, key=lambda each: abs(each[0].left - left))
            lines = abs(value.middle - heading.middle) / value.height
            clues[f"section_in_{scope}"] = sign / math.sqrt(1 + lines)
    titles = [(each, sign) for each, sign in earlier if each.concepts.keys() & {*_TITLES, f":under:{name}"}]
    if titles and len(titles[-1][0].text) == len(titles[-1][0].cell.text):
        clues["section_title_fits"] = titles[-1][1]
    for heading, sign in _section_headings(content, sheet, name):
        is_under = 0 < heading.middle - value.middle < _NEXT_LINE * value.height and overlap(heading, value) > 0
        if is_under and not ends_in_colon(heading):
            clues["caption_fits"] = sign
    return clues


def _has_own_value(heading: Span) -> bool:
    """As "Landlord: Tom Reed" has. It may claim a bare "Address" under it, but not "Current employer"."""
    return bool(heading.cell.text[heading.end :].partition(":")[2])


def _section_headings(content: Content, sheet: Sheet, name: str) -> list[tuple[Span, int]]:
    """The headings of a sheet, from the top down, with 1 for the field's own, -1 for others and 0 for a summary."""
    if (sheet, name) not in content.sections:
        fields = content.spec.fields
        field = fields[name]
        own, others = [f":under:{name}"], [":elsewhere"]
        if field.party:
            own.append(f":{field.party}")
            others.append(_OTHER_PARTY[field.party])
        elif field.under:
            others += [f":under:{other}" for other, each in fields.items() if not each.party]
        signs = dict.fromkeys(sheet.labels(":summary"), 0)
        signs |= {label: -1 for concept in others for label in sheet.labels(concept)}
        signs |= {label: 1 for concept in own for label in sheet.labels(concept)}
        headings = [(label, sign) for label, sign in signs.items() if label in sheet.headings or not label.start]
        content.sections[sheet, name] = sorted(headings, key=lambda each: each[0].middle)
    return content.sections[sheet, name]


def _position_clues(content: Content, sheet: Sheet, candidate: Candidate) -> Clues:
    span, cells = candidate.spans[0], sheet.cells.spans
    top, bottom = cells[0].top, cells[-1].bottom
    return {
        "later_page": sheet not in content.first,
        "depth": (span.top - top) / max(1, bottom - top),
        "cells_above": math.log1p(len(sheet.cells.band(top, span.top))),
        "type_size": span.height / median(cell.height for cell in cells[:: 1 + len(cells) // 9]),
        "in_prose": is_prose(span.cell),
        "ends_prose_line": is_prose(span.cell) and candidate.spans[-1].end == len(candidate.spans[-1].cell.text),
    }


def _code_clues(content: Content, field: FieldSpec, candidate: Candidate) -> Clues:
    """Whether the small numbers before its parts are the field's, as "4b" is an expiry date's on a licence."""
    if not field.codes:
        return {}
    printed = {_code_before(content.sheet_of(span), span) for span in candidate.spans[:2]} - {None}
    counts = {"own_codes": len(printed & set(field.codes)), "other_codes": len(printed - set(field.codes))}
    return {clue: count for clue, count in counts.items() if count}


def _code_before(sheet: Sheet, span: Span) -> str | None:
    before = span.cell.text[: span.start]
    for other in sheet.cells.left_of(span)[:1]:
        if not before.strip() and span.left - other.right < _CODE_REACH * span.height:
            before = other.text
    match = _CODE.search(fold(before))
    return match[1].replace(" ", "") if match else None


def _has_sure_label(candidate: Candidate) -> bool:
    clues = candidate.clues
    if clues["in_letter"] and clues.get("label_in_sentence", 0) > LIKELY:
        return True
    return _direct_label(candidate) > LIKELY and bool(clues["label_is_heading"] or clues["in_letter"])


def _direct_label(candidate: Candidate) -> float:
    return max(candidate.clues.get("label_beside", 0), candidate.clues.get("label_under", 0))


def _add_rivalry(content: Content, found: list[Candidate], field: FieldSpec) -> None:
    """Adds how each candidate compares with the field's others."""
    places: dict[str, set[Cell]] = defaultdict(set)
    for candidate in found:
        places[comparable(candidate.value, field.kind)].add(candidate.spans[0].cell)
    plain = [each for each in found if _has_sure_label(each)]
    in_order = list(dict.fromkeys(comparable(each.value, field.kind) for each in plain))
    words = {each: set(tokens(each.value)) - word_list("titles") for each in found if field.kind not in FIGURES}
    uses = Counter((span.cell, span.end) for each in found if len(each.spans) > 1 for span in each.spans)
    for candidate in found:
        value, clues = comparable(candidate.value, field.kind), candidate.clues
        clues["repeats"] = math.log(len(places[value]))
        if value in in_order:
            clues["labelled_values_before"] = in_order.index(value)
            clues["only_labelled_value"] = len(in_order) == 1
        if words:
            shorter = (other for other in found if words[other] < words[candidate])
            clues["extends_labelled"] = max(map(_direct_label, shorter), default=0)
            clues["shortens_another"] = any(words[candidate] < other for other in words.values())
            clues["part_of_another"] = (
                len(candidate.spans) == 1 and (candidate.spans[0].cell, candidate.spans[0].end) in uses
            )
        if field.kind in ("name", "organization"):
            personal, corporate = clues.get("given_name"), clues.get("legal_form") or clues.get("trade")
            # The holder of an account may be a business, which an employee cannot be.
            may_be_either = field.kind == "name" and corporate and not clues["issuer_is_wanted_too"]
            if bool(personal) != bool(corporate) and not may_be_either:
                clues["wording_fits"] = 1 if bool(personal) == (field.kind == "name") else -1
            clues["mentions"] = math.log1p(content.text.count(fold(candidate.value)))
    if field.kind in ("name", "organization"):
        _add_elimination(found, field.kind)


def _add_elimination(found: list[Candidate], kind: ValueKind) -> None:
    """A name with no label and no known word is likelier where no other line could be it, and if it comes first."""
    excuses = ("common_share", "in_address", "part_of_line", "other_label_before", "other_colon_before", "digits")
    left = [each for each in found if not any(map(each.clues.get, excuses)) and each.clues.get("wording_fits", 0) >= 0]
    values = list(dict.fromkeys(comparable(each.value, kind) for each in left))
    for candidate in left:
        candidate.clues["share_of_unexplained"] = 1 / len(values)
        candidate.clues["first_unexplained"] = comparable(candidate.value, kind) == values[0]

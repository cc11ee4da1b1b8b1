"""A manifest whose strings hold `{Column}`, and the manifest that it gives for one row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from paperlane.errors import Problem
from paperlane.models.forms import RowError

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*([^{}\s][^{}]*?)\s*\}")
"""A doubled brace stands for one."""
_OPTIONAL_MEMBER = re.compile(r"(/signers/\d+)?/(email|language)")
"""An empty cell leaves such a member out. An empty subject is a fault, since erasure would not find the packet."""
_MAX_DEPTH = 8
"""No string of a manifest lies deeper."""


def folded(heading: str) -> str:
    """A heading without its case, spacing and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", heading).casefold())


class ManifestPattern:
    """`members` are a manifest's plain JSON. Only strings take cells, never the names of members or of `values`."""

    def __init__(self, members: Any) -> None:
        self._members = members
        self._spellings: dict[str, str] = {}
        self._column_at: dict[str, str] = {}
        _map_strings(members, self._note_columns)

    @property
    def columns(self) -> list[str]:
        """Each once, as it is first spelt."""
        return list(self._spellings.values())

    def uses(self, heading: str) -> bool:
        return folded(heading) in self._spellings

    def missing_from(self, headings: Iterable[str]) -> list[str]:
        present = set(map(folded, headings))
        return [column for key, column in self._spellings.items() if key not in present]

    def values_in(self, cells: Mapping[str, str]) -> dict[str, str]:
        """A row's text for each of the columns. Its other cells are left out."""
        given = {folded(heading): text.strip() for heading, text in cells.items()}
        return {column: given.get(key, "") for key, column in self._spellings.items()}

    def filled(self, cells: Mapping[str, str]) -> Any:
        """The members for one row. Each string is read once, so braces in a cell stay as they are."""
        values = {folded(column): text for column, text in self.values_in(cells).items()}

        def fill(text: str, pointer: str) -> str | None:
            text = PLACEHOLDER.sub(lambda found: values[folded(found[1])] if found[1] else found[0][0], text)
            return None if not text and _OPTIONAL_MEMBER.fullmatch(pointer) else text

        return _map_strings(self._members, fill)

    def column_at(self, pointer: str) -> str | None:
        """The first column in the string that a problem points at. A form's fault points at its field's full name."""
        if in_form := re.fullmatch(r"(/sources/\d+)/(?!path$|title$)(.+)", pointer):
            steps = in_form[2].split(".")
            spellings = (f"{in_form[1]}/values/{'.'.join(steps[start:])}" for start in range(len(steps)))
            pointer = next((each for each in spellings if each in self._column_at), pointer)
        return self._column_at.get(pointer)

    def row_error(self, problem: Problem, row: int, line: int | None) -> RowError:
        heading = self.column_at(problem.pointer)
        return RowError(row=row, line=line, heading=heading, code=problem.code, message=problem.detail)

    def _note_columns(self, text: str, pointer: str) -> str:
        for column in filter(None, PLACEHOLDER.findall(text)):
            self._column_at.setdefault(pointer, self._spellings.setdefault(folded(column), column))
        return text


def _map_strings(node: Any, change: Callable[[str, str], str | None], pointer: str = "", depth: int = 0) -> Any:
    """A copy of the JSON in which each string is `change(string, its pointer)`."""
    if isinstance(node, str):
        return change(node, pointer)
    if isinstance(node, dict) and depth < _MAX_DEPTH:
        return {name: _map_strings(each, change, f"{pointer}/{name}", depth + 1) for name, each in node.items()}
    if isinstance(node, list) and depth < _MAX_DEPTH:
        return [_map_strings(each, change, f"{pointer}/{index}", depth + 1) for index, each in enumerate(node)]
    return node

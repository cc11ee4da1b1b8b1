"""Writes a workbook in which every cell is text, so that no formula runs and no leading zero is lost.

openpyxl would pass the cells through a named temporary file, which a killed worker leaves behind.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from html import escape

from paperlane.documents.tables.grid import column_letters

MAX_CELL_CHARACTERS = 32_767
"""Excel calls a workbook with a longer cell damaged."""
COLUMN_WIDTH = 24
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""A workbook spells these as `_x000B_`, and so too an underscore that would look like the start of that."""

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_TEXT_FORMAT = 49
"""The built-in number format `@`. What is typed into such a cell stays text."""
_FIXED_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="book" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="sheet" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="styles" Type="{_RELATIONS}/styles" Target="styles.xml"/></Relationships>""",
    "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_RELATIONS}">
<sheets><sheet name="Rows" sheetId="1" r:id="sheet"/></sheets></workbook>""",
    "xl/styles.xml": f"""<styleSheet {_MAIN}>
<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders>
<cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf xfId="0"/><xf xfId="0" numFmtId="{_TEXT_FORMAT}" applyNumberFormat="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>""",
}


def write_workbook(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """An XLSX file with one sheet. The same cells give the same bytes."""
    columns = f'<cols><col min="1" max="{len(headings)}" width="{COLUMN_WIDTH}" customWidth="1" style="1"/></cols>'
    lines = "".join(_line(number, cells) for number, cells in enumerate([headings, *rows], 1))
    sheet = f"<worksheet {_MAIN}>{columns}<sheetData>{lines}</sheetData></worksheet>"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in (_FIXED_PARTS | {"xl/worksheets/sheet1.xml": sheet}).items():
            archive.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _line(number: int, cells: Sequence[str]) -> str:
    written = (_cell(f"{column_letters(index)}{number}", text) for index, text in enumerate(cells) if text)
    return f'<row r="{number}">{"".join(written)}</row>'


def _cell(place: str, text: str) -> str:
    spelled = NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:MAX_CELL_CHARACTERS])
    return f'<c r="{place}" s="1" t="inlineStr"><is><t xml:space="preserve">{escape(spelled, quote=False)}</t></is></c>'

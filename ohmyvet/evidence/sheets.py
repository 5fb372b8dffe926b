"""A workbook as lines: one a row, with tabs between the cells."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from xml.etree import ElementTree
from xml.parsers import expat

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ohmyvet.evidence.formats import ENCRYPTED, Format
from ohmyvet.evidence.limits import MAX_CELLS, UnreadableError, within_limit
from ohmyvet.evidence.parts import Part, table_row

_NumberFormats = dict[tuple[int, int], str]
"""Format codes by row and column, from 0."""

_BUILT_IN_FORMATS = {"2": "0.00", "4": "0.00", "9": "0%", "10": "0.00%"}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\[\]]*\]')
_DECIMALS = re.compile(r"\.(0{1,15})")
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")


def read_sheets(data: bytes, found: Format) -> Iterator[Part]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise UnreadableError(ENCRYPTED) from error
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    formats = _survey(data, names) if found == "xlsx" else {}
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        if sheet.end is None:
            continue
        _check_extent(name, *sheet.end)
        codes = formats.get(name, {})
        lines = within_limit(
            table_row(
                _shown(cell, codes.get((row, column), "")) for column, cell in enumerate(cells)
            )
            for row, cells in enumerate(sheet.to_python(skip_empty_area=False))
        )
        yield Part([line if line.strip() else "" for line in lines], sheet=name)


def _shown(cell: object, code: str) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case int() | float():
            return _number(cell, code)
        case datetime.datetime() if cell.time() == datetime.time.min:
            return str(cell.date())
        case _:
            return str(cell)


def _number(value: float, code: str) -> str:
    """Keeps a format's percent sign and trailing zeros, but never rounds a result away."""
    percent = "%" in code
    # Spreadsheets keep 15 significant digits; what follows is binary noise.
    number = Decimal(f"{value * 100 if percent else value:.15g}")
    whole, _, fraction = f"{number:f}".partition(".")
    if decimals := _DECIMALS.search(code):
        fraction = fraction.ljust(len(decimals[1]), "0")
    return whole + (f".{fraction}" if fraction else "") + "%" * percent


def _check_extent(sheet: str, last_row: int, last_column: int) -> None:
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise UnreadableError(
            f"sheet {sheet!r} reaches row {last_row + 1:,} and column {last_column + 1:,}, over "
            f"the limit of {MAX_CELLS:,} cells. Delete stray cells, or split it."
        )


def _survey(data: bytes, names: list[str]) -> dict[str, _NumberFormats]:
    """What calamine does not tell about an XLSX file: that 0.37 was typed and is shown as 37%."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        members = {member.lower(): member for member in package.namelist()}

        def content(target: str) -> bytes:
            return package.read(members[posixpath.join("/xl", target).lstrip("/").lower()])

        links = ElementTree.fromstring(content("_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        codes = _format_codes(content("styles.xml")) if "xl/styles.xml" in members else {}
        return {
            name: _survey_sheet(name, content(targets[link]), codes)
            for sheet in ElementTree.fromstring(content("workbook.xml")).iterfind("*/{*}sheet")
            if (name := sheet.get("name", "")) in names
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }


def _format_codes(styles_xml: bytes) -> dict[str, str]:
    """By a cell's style: its format for positive numbers, without literal text."""
    styles = ElementTree.fromstring(styles_xml)
    codes = _BUILT_IN_FORMATS | {
        each.get("numFmtId", ""): _LITERALS.sub("", each.get("formatCode", "")).partition(";")[0]
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        str(index): code
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (code := codes.get(style.get("numFmtId", "")))
    }


def _survey_sheet(name: str, sheet_xml: bytes, codes: dict[str, str]) -> _NumberFormats:
    """Also checks the extent: calamine allocates the whole rectangle, and aborts if it cannot."""
    formats: _NumberFormats = {}
    row = column = last_row = last_column = -1

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, last_row, last_column
        match tag.rpartition(":")[2]:
            case "row":
                row, column = int(attributes.get("r", row + 2)) - 1, -1
            case "c":
                row, column = _position(attributes.get("r", "")) or (row, column + 1)
                if code := codes.get(attributes.get("s", "0")):
                    formats[row, column] = code
            case "v" | "is":
                last_row, last_column = max(last_row, row), max(last_column, column)
                _check_extent(name, last_row, last_column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(sheet_xml, True)
    return formats


def _position(address: str) -> tuple[int, int] | None:
    if not (match := _ADDRESS.fullmatch(address.upper())):
        return None
    column = 0
    for letter in match[1][:4]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1

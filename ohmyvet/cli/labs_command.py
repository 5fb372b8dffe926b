"""`labs`: what was read from a report."""

from pathlib import Path
from typing import Annotated

import typer

from ohmyvet.api.discovery import discover
from ohmyvet.api.intake import read_case
from ohmyvet.api.results import RESEARCH_ONLY
from ohmyvet.cli import exits, flags
from ohmyvet.cli.terminal import Terminal, counted, out, print_json
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.labs import LabResult

_HEADINGS = ("analyte", "value", "unit", "range", "flag", "status", "line")
_STYLES = {"low": "blue", "high": "red", "abnormal": "red", "unknown": "yellow", "normal": ""}


def labs(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A report, or a case's folder.")],
    json: flags.Json = False,
) -> int:
    """Print the results read from a report, each with its computed status and its line.

    Example: ohmyvet labs report.pdf
    """
    from ohmyvet.labs.record import read_record
    from ohmyvet.labs.record_check import check_record

    [files] = discover([path], lambda _: None, one_case=True)
    case = read_case(files)
    if case.unreadable:
        raise OhMyVetError("unreadable", case.unreadable)
    record = read_record(case.sources)
    warnings = [objection.mechanism for objection in check_record(record).objections]
    if json:
        results = [result.model_dump() for result in record.results]
        print_json({"results": results, "species": record.species, "warnings": warnings})
        return exits.DONE
    terminal = out()
    if record.results:
        _print_results(terminal, record.results, name_files=len(case.sources) > 1)
    else:
        terminal.say("No results were read. The text can still be cited in a run.")
    for warning in warnings:
        terminal.say((f"Warning: {warning}", "yellow"))
    terminal.say((RESEARCH_ONLY, "dim"))
    return exits.DONE


def _print_results(terminal: Terminal, results: tuple[LabResult, ...], *, name_files: bool) -> None:
    rows = [_cells(result, name_files) for result in results]
    widths = [min(28, max(map(len, column))) for column in zip(_HEADINGS, *rows, strict=True)]

    def aligned(cells: tuple[str, ...]) -> str:
        return "  ".join(map(str.ljust, cells, widths)).rstrip()

    terminal.say((aligned(_HEADINGS), "dim"))
    for result, cells in zip(results, rows, strict=True):
        terminal.say((aligned(cells), _STYLES[result.status]))
    unknown = [result for result in results if result.status == "unknown"]
    outside = sum(result.status in ("low", "high", "abnormal") for result in results)
    terminal.say()
    terminal.say(f"{counted(len(results), 'result')}: {outside} abnormal, {len(unknown)} unknown.")
    for result in unknown:
        terminal.say((f"{result.file}:{result.line}: {result.name}: {result.doubt}", "yellow"))


def _cells(result: LabResult, name_files: bool) -> tuple[str, ...]:
    value = f"{result.value:.10g}" if isinstance(result.value, float) else result.value or ""
    return (
        result.name,
        (result.comparator or "") + value,
        result.unit or "",
        result.range_text or "",
        result.flag or "",
        result.status,
        f"{result.file}:{result.line}" if name_files else str(result.line),
    )

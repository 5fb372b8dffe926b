"""The results in a laboratory report."""

import re

from ohmyvet.labs.analytes import identify
from ohmyvet.messages.documents import Document
from ohmyvet.messages.labs import LabResult, Status

_ROW = re.compile(r"(\S.{0,60}?):?\s+([\d.]+)\s+(?:([^\d\s(]\S*)\s+)?\(?([\d.]+) ?- ?([\d.]+)")


def read_results(document: Document) -> list[LabResult]:
    results = []
    for number, line in enumerate(document.lines, 1):
        if row := _ROW.match(line):
            value, low, high = float(row[2]), float(row[4]), float(row[5])
            status: Status = "low" if value < low else "high" if value > high else "normal"
            results.append(
                LabResult(
                    name=row[1],
                    analyte=identify(row[1]),
                    value=value,
                    unit=row[3],
                    low=low,
                    high=high,
                    status=status,
                    file=document.name,
                    line=number,
                    last_line=number,
                    quote=line.strip(),
                )
            )
    return results

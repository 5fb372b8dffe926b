"""One result read from a laboratory report."""

from typing import Literal

from ohmyvet.messages.base import Message

Species = Literal["dog", "cat"]
Comparator = Literal["<", "<=", ">", ">="]
Status = Literal["low", "normal", "high", "abnormal", "unknown"]


class LabResult(Message):
    name: str
    """As printed."""
    analyte: str | None
    """The key in the analyte table, where the name is a known one."""
    value: float | str | None
    """Text where the result is in words, or is a number that could not be read safely."""
    comparator: Comparator | None = None
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    range_text: str | None = None
    """The range as printed, which may be words: `NEG TO 1+`."""
    flag: Literal["low", "high", "abnormal"] | None = None
    """As printed; `status` is computed."""
    status: Status
    doubt: str | None = None
    """Why the status is unknown."""
    file: str
    line: int
    last_line: int
    quote: str
    """The result's own text in the document, enough to cite it by."""

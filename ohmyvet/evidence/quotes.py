"""Find a quote in documents. What copying changes is forgiven; what changes meaning is not."""

import re
from collections.abc import Sequence
from functools import cached_property

from ohmyvet.evidence import quote_layout as layout
from ohmyvet.evidence.quote_search import Reading, Span
from ohmyvet.evidence.quote_tokens import LETTER, MARKS, UNSPACED, fold, tokens
from ohmyvet.messages.documents import Citation, Document

MIN_QUOTE_CHARACTERS = 8

_WRAPPING = " \t\r\n\"'`‘’“”„«»‹›「」『』…"
_ASCII_TERM = re.compile(r"[a-z0-9]+(?:(?<=\d)[.,]\d+)*")
_TERM = rf"[{UNSPACED}]|(?:{LETTER}|[\d{MARKS}])+(?:(?<=\d)[.,]\d+)*"


class Finder:
    """Resolves quotes to their first occurrence. A document is indexed when first searched."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = tuple(documents)
        self._indexes = [_Index(document) for document in self.documents]
        self._found: dict[str, Citation | None] = {}

    def find(self, quote: str) -> Citation | None:
        if quote not in self._found:
            self._found[quote] = self._search(quote)
        return self._found[quote]

    def _search(self, quote: str) -> Citation | None:
        if not points_somewhere(quote):
            return None
        for wording in dict.fromkeys((quote, _unwrapped(quote))):
            for index in self._indexes:
                if span := index.find(wording):
                    return cite(index.document, *span)
        return None


def cite(document: Document, start: int, end: int) -> Citation:
    """The citation of `document.text[start:end]`."""
    quote = document.text[start:end]
    line = document.text.count("\n", 0, start) + 1
    section = document.section_at(line) if document.sections else None
    return Citation(
        file=document.name,
        line=line,
        last_line=line + quote.count("\n"),
        start=start,
        end=end,
        quote=quote,
        page=section.page if section else None,
        sheet=section.sheet if section else None,
    )


def points_somewhere(quote: str) -> bool:
    """A name with a number does ("K 7.1"); a short word or a bare number does not."""
    folded = fold(quote)
    terms = _ASCII_TERM.findall(folded) if folded.isascii() else re.findall(_TERM, folded)
    wording = " ".join(terms)
    if len(wording) >= MIN_QUOTE_CHARACTERS:
        return True
    if len(terms) > 1 and any(map(str.isdigit, wording)) and any(map(str.isalpha, wording)):
        return True
    return not wording.isascii() and len(re.findall(f"[{UNSPACED}]", wording)) >= 3


def essence(passage: str) -> str:
    """The same for every copy of a passage, however it is wrapped or marked up."""
    return " ".join(tokens(layout.without_markup(_unwrapped(passage))))


def _unwrapped(quote: str) -> str:
    """Without quotation marks, ellipses or closing punctuation. A leading point may be 0.5's."""
    inner = quote.lstrip(_WRAPPING).removeprefix("[...]").removeprefix("[…]").removeprefix("...")
    inner = inner.rstrip(_WRAPPING).removesuffix("[...]").removesuffix("[…]")
    return inner.lstrip(_WRAPPING).rstrip(_WRAPPING + ".,;。")


class _Index:
    """A document as written, and as it reads with its layout left out."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._is_delimited = layout.is_delimited(document.name)

    def find(self, quote: str) -> Span | None:
        wordings = {quote, layout.without_markup(quote)}
        if self._is_delimited:
            wordings.add(layout.without_cell_punctuation(quote))
            if quote in self.document.text:  # Then its commas are the file's own.
                wordings.add(layout.without_separators(quote))
        phrases = [phrase for wording in wordings if (phrase := tokens(wording))]
        spans = (reading.find(phrase) for reading in self._readings for phrase in phrases)
        return min(filter(None, spans), key=lambda span: (span[0], -span[1]), default=None)

    @cached_property
    def _readings(self) -> list[Reading]:
        text = self.document.text
        cells = layout.without_separators(text) if self._is_delimited else text
        plain = layout.without_markup(cells, markdown=layout.is_markdown(self.document.name))
        return [Reading(each) for each in {text, plain, layout.without_word_breaks(plain)}]

"""Apply a reviser's edits, leaving every other character as it was."""

from collections.abc import Sequence
from typing import NamedTuple

from ohmyvet.evidence.quotes import Finder
from ohmyvet.evidence.rendering import Replacement, render
from ohmyvet.messages.answers import Edit
from ohmyvet.messages.cases import Work
from ohmyvet.messages.documents import Citation, Document
from ohmyvet.messages.verdicts import Skipped


class Applied(NamedTuple):
    """A document's text after a reviser's edits."""

    text: str
    skipped: tuple[Skipped, ...]


def apply_edits(document: Document, edits: Sequence[Edit]) -> Applied:
    """Quotes are found in the text as it was. Of two edits that overlap, the first is made."""
    from ohmyvet.evidence.editing import edited, source_changes  # Few runs revise a document.

    finder, rendered = Finder([document]), render(document)
    placed: list[Citation] = []
    changes: list[Replacement] = []
    skipped: list[Skipped] = []
    for edit in edits:
        cited = finder.find(edit.quote)
        if cited is None:
            skipped.append(Skipped(edit=edit, reason="quote"))
            continue
        span = (cited.start, cited.end)
        if edit.replacement.split() in (cited.quote.split(), edit.quote.split()):
            skipped.append(Skipped(edit=edit, reason="unchanged"))
        elif any(other.start < cited.end and cited.start < other.end for other in placed):
            skipped.append(Skipped(edit=edit, reason="overlap"))
        elif (made := source_changes(document, rendered, span, edit)) is None:
            skipped.append(Skipped(edit=edit, reason="markup"))
        elif any(old.start < new.end and new.start < old.end for old in changes for new in made):
            skipped.append(Skipped(edit=edit, reason="overlap"))
        else:
            placed.append(cited)
            changes += made
    return Applied(edited(rendered, changes), tuple(skipped))


def apply_to_all(documents: Sequence[Document], edits: Sequence[Edit]) -> Work:
    """Each edit is made once, in the first document that holds its quote."""
    edited = []
    skipped: list[Skipped] = []
    for document in documents:
        made = apply_edits(document, edits)
        edited.append(document.model_copy(update={"text": made.text}))
        skipped += (it for it in made.skipped if it.reason != "quote")
        edits = [it.edit for it in made.skipped if it.reason == "quote"]
    skipped += (Skipped(edit=edit, reason="quote") for edit in edits)
    return Work(subject=tuple(edited), skipped=tuple(skipped))

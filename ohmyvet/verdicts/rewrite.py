"""Apply a reviser's edits, leaving every other character as it was."""

from collections.abc import Sequence

from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.answers import Edit
from ohmyvet.messages.documents import Document
from ohmyvet.messages.verdicts import Applied, Skipped


def apply_edits(document: Document, edits: Sequence[Edit]) -> Applied:
    """Quotes are found in the text as it was. Of two edits that overlap, the first is made."""
    finder = Finder([document])
    placed: dict[tuple[int, int], Edit] = {}
    skipped: list[Skipped] = []
    for edit in edits:
        cited = finder.find(edit.quote)
        if cited is None:
            skipped.append(Skipped(edit=edit, reason="quote"))
        elif edit.replacement.split() == cited.quote.split():
            skipped.append(Skipped(edit=edit, reason="unchanged"))
        elif any(start < cited.end and cited.start < end for start, end in placed):
            skipped.append(Skipped(edit=edit, reason="overlap"))
        else:
            placed[cited.start, cited.end] = edit

    pieces: list[str] = []
    kept_from = 0
    for start, end in sorted(placed):
        pieces += [document.text[kept_from:start], placed[start, end].replacement.strip()]
        kept_from = end
    pieces.append(document.text[kept_from:])
    return Applied(text="".join(pieces), applied=tuple(placed.values()), skipped=tuple(skipped))


def apply_to_all(documents: Sequence[Document], edits: Sequence[Edit]) -> tuple[Document, ...]:
    """Each edit is made once, in the first document that holds its quote."""
    edited = []
    for document in documents:
        made = apply_edits(document, edits)
        edited.append(document.model_copy(update={"text": made.text}))
        edits = [skipped.edit for skipped in made.skipped if skipped.reason == "quote"]
    return tuple(edited)

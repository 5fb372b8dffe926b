"""Results in the files that laboratories deliver to software: JSON, XML, FHIR and HL7 v2."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ohmyvet.vet.reading.structured.export import Export

# JSON and XML, or the code fence or comment above them.
_OPENINGS = ("{", "[", "<", "```", "//")


def read_export(text: str) -> "Export | None":
    """Read JSON, XML or HL7. Return None for any other text."""
    if "|" not in text and not text.lstrip().startswith(_OPENINGS):
        return None
    # Most records are plain text, and never need the parsers.
    from ohmyvet.vet.reading.structured.export import parse_export

    return parse_export(text)

"""What writers, critics and revisers answer, before any of it is checked."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from ohmyvet.messages.base import Message

MAX_DIAGNOSES = 5

Kind = Literal["truth", "quality"]
Severity = Literal["low", "medium", "high"]


class Answer(Message):
    """Models add fields of their own, and that is no reason to buy a repair."""

    model_config = ConfigDict(extra="ignore")


class Proposal(Answer):
    diagnosis: str
    reason: str = ""
    quotes: tuple[str, ...] = ()


class Draft(Answer):
    """A ranked differential, likeliest first."""

    differential: tuple[Proposal, ...]
    remark: str = ""
    """What the list leaves unexplained, or why it is empty."""


class Objection(Answer):
    """One attack. `kind` is `truth` when the text says what its sources do not."""

    quote: str
    kind: Kind = "quality"
    mechanism: str = ""
    severity: Severity = "medium"
    source_quote: str = ""


class Critique(Answer):
    """A critic's answer. Only built-in checks give no score."""

    objections: tuple[Objection, ...]
    score: Annotated[float, Field(ge=0, le=10)] | None = None


class Edit(Answer):
    quote: str
    replacement: str


class Rewrite(Answer):
    """A reviser's answer on a document: passages to replace, so that the rest cannot drift."""

    edits: tuple[Edit, ...]


class Elaboration(Answer):
    """A critic's fuller account of one attack."""

    explanation: str

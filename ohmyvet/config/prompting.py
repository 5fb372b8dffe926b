"""What models are sent. A recording matches only while this layout stays as it is."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from ohmyvet.config.loading import shipped
from ohmyvet.evidence.listing import one_line
from ohmyvet.messages.documents import Document
from ohmyvet.messages.plans import Plan, Prompts
from ohmyvet.messages.verdicts import Item

_OBJECTIONS_NAME = "objections"


def shipped_prompts(job: Literal["case", "document"]) -> Prompts:
    def text(name: str) -> str:
        return shipped("config", "prompts", f"{name}.md").read_text(encoding="utf-8").strip()

    return Prompts(
        writer=text("case-writer") if job == "case" else "",
        critic=text(f"{job}-critic"),
        reviser=text(f"{job}-reviser"),
        repair=text("repair"),
    )


def critic_instructions(plan: Plan) -> str:
    return f"{plan.rubric}\n\n{plan.prompts.critic}" if plan.rubric else plan.prompts.critic


def files_text(subject: Sequence[Document], sources: Sequence[Document]) -> str:
    """Sources come first, so that the text under review is the last thing a model reads."""
    return "\n\n".join(
        [fenced(f"sources/{document.name}", document.text) for document in sources]
        + [fenced(f"review/{document.name}", document.text) for document in subject]
    )


def objections_text(items: Sequence[Item]) -> str:
    entries = []
    for number, item in enumerate(items, 1):
        lines = [f"{number}. Passage: {one_line(item.lead.citation.quote)}"]
        mechanisms = dict.fromkeys(one_line(attack.mechanism) for attack in item.attacks)
        lines += [f"   Objection: {mechanism}" for mechanism in mechanisms]
        if item.lead.source:
            lines.append(f"   Source: {one_line(item.lead.source.quote)}")
        entries.append("\n".join(lines))
    return fenced(f"review/{_OBJECTIONS_NAME}", "\n".join(entries))


def fenced(name: str, text: str) -> str:
    """A text cannot hold its own hash, so nothing in it can end its fence."""
    tag = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"<<<FILE {one_line(name)} {tag}>>>\n{text.rstrip()}\n<<<END {tag}>>>"

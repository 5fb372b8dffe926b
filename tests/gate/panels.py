"""Seats that have reviewed one short plan."""

from ohmyvet.evidence.quotes import Finder
from ohmyvet.gate.verify import verify_seat
from ohmyvet.messages.answers import Critique, Objection
from ohmyvet.messages.documents import Document
from ohmyvet.messages.verdicts import Heard

SENTENCES = (
    "Revenue grew 40% in the spring quarter.",
    "The migration runs overnight without a backup.",
    "Every customer has agreed to the new terms.",
    "Two engineers can finish the work by June.",
    "Nobody outside the team needs to be told.",
)
REVENUE, MIGRATION, CUSTOMERS = SENTENCES[:3]
PLAN = "\n".join(SENTENCES)
FACT = "Spring revenue rose by 14%."


def finder(text, name="plan.md"):
    return Finder([Document(name=name, text=text)])


def objection(quote, kind="quality", **more):
    return Objection(**{"quote": quote, "kind": kind, "mechanism": "Nothing supports it", **more})


def seat(number, *objections, score=5, standing="vote", subject=None, may_quote_sources=True):
    raised = tuple(objection(each) if isinstance(each, str) else each for each in objections)
    critique = Critique(objections=raised, score=score if standing == "vote" else None)
    heard = Heard(seat=number, name="critic", standing=standing, critique=critique)
    sources = finder(FACT, "facts.md")
    return verify_seat(heard, subject or finder(PLAN), sources, may_quote_sources=may_quote_sources)


def failed(number):
    heard = Heard(seat=number, name="critic", standing="vote", failure="It timed out.")
    return verify_seat(heard, finder(PLAN), Finder([]), may_quote_sources=False)

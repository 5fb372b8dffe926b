"""A document's rounds, each decided afresh from its critics' reports and today's rulings."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ohmyvet.errors import OhMyVetError
from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.documents import Document
from ohmyvet.messages.reviews import Draw, Move, Paper, Submission
from ohmyvet.messages.runs import Mode
from ohmyvet.messages.verdicts import Decision, Item
from ohmyvet.store import reviews
from ohmyvet.store.cases import find_result, get_case
from ohmyvet.store.database import Database
from ohmyvet.verdicts.changes import Changes, changes
from ohmyvet.verdicts.debate import Judgement, Thread, judge

CASE_ID = "review"
"""Every review is one case of this name, so that its calls are known by their content alone."""


@dataclass(frozen=True)
class Hearing:
    """One draw of the panel, with the texts that it read and the debate up to its round."""

    round: int
    draw: Draw
    documents: tuple[Document, ...]
    facts: tuple[Document, ...]
    moves: tuple[Move, ...]

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.documents)

    @cached_property
    def judgement(self) -> Judgement:
        gate = self.draw.submission.gate
        return judge(self.draw.seats, gate, self.moves, self.finder, has_sources=bool(self.facts))

    @property
    def decision(self) -> Decision:
        return self.judgement.decision

    @property
    def threads(self) -> tuple[Thread, ...]:
        """Every item, weightiest first, with its defenses, elaborations and rulings."""
        return self.judgement.threads

    @property
    def items(self) -> list[Item]:
        return [thread.item for thread in self.threads]

    @property
    def scores(self) -> list[float]:
        voting = (seat for seat in self.draw.seats if seat.standing == "vote")
        return [seat.score for seat in voting if seat.score is not None]


@dataclass(frozen=True)
class HistoryRound:
    """One version of the documents."""

    number: int
    hearings: tuple[Hearing, ...]
    """Every draw on it, oldest first."""
    current: Hearing
    """The one last shown, which speaks for the round."""
    previous: Hearing | None

    @cached_property
    def changes(self) -> Changes:
        before = self.previous.items if self.previous else []
        return changes(before, self.current.items, self.current.finder)


@dataclass(frozen=True)
class History:
    name: str
    rounds: tuple[HistoryRound, ...]

    @property
    def latest(self) -> Hearing:
        return self.rounds[-1].current

    def hearing(self, number: int | None) -> Hearing:
        """The one that speaks for a round. By default, for the latest."""
        if number is None:
            return self.latest
        if not 1 <= number <= len(self.rounds):
            raise OhMyVetError(
                "unknown_round",
                f"Review {self.name} has no round {number}: its latest is {len(self.rounds)}.",
            )
        return self.rounds[number - 1].current


class HistoryLine(NamedTuple):
    """A history in brief."""

    name: str
    mode: Mode
    documents: tuple[Paper, ...]
    rounds: int
    shown_at: float


def history_name(
    database: Database, name: str | None, documents: Sequence[Paper], mode: Mode
) -> str:
    """`name` may be the path of a file reviewed before. Replays and rehearsals are kept apart."""
    ending = "" if mode == "live" else f"@{mode}"
    if name is None:
        # Seen from the database, so that rulings go with a project that is moved or cloned.
        places = sorted(os.path.relpath(paper.path, database.path.parent) for paper in documents)
        digest = hashlib.sha256(os.fsencode("\0".join(places))).hexdigest()[:6]
        title = re.sub(r"\W+", "-", documents[0].path.stem[:30]).strip("-").lower()
        return f"{title or 'document'}-{digest}{ending}"
    if name + ending in reviews.history_names(database):
        return name + ending
    earlier = (asked.history for asked in _reviews_of(database, name) if asked.mode == mode)
    return next(earlier, name + ending)


def list_histories(database: Database) -> list[HistoryLine]:
    """The most recently reviewed first."""
    lines = []
    for name in reviews.history_names(database):
        number, draw = max(reviews.draws_of(database, name), key=lambda it: (it[0], it[1].shown_at))
        asked = draw.submission
        lines.append(HistoryLine(name, asked.mode, asked.documents, number, draw.shown_at))
    return lines


def get_history(database: Database, name: str | None = None) -> History:
    """`name` is a history's, or the path of a document in one. By default, the latest reviewed."""
    name = _meant(database, name)
    moves = moves_of(database, name)
    rounds: list[HistoryRound] = []
    for number, draws in groupby(reviews.draws_of(database, name), key=lambda it: it[0]):
        so_far = tuple(move for move in moves if move.round <= number)
        hearings = []
        for _, draw in draws:
            case = get_case(database, draw.run, CASE_ID)
            hearings.append(Hearing(number, draw, case.subject, case.sources, so_far))
        current = max(hearings, key=lambda hearing: hearing.draw.shown_at)
        previous = rounds[-1].current if rounds else None
        rounds.append(HistoryRound(number, tuple(hearings), current, previous))
    return History(name, tuple(rounds))


def moves_of(database: Database, history: str) -> list[Move]:
    """An elaboration is its run's result, so it appears whichever command finishes that run."""
    moves = []
    for move in reviews.moves_of(database, history):
        if move.run is None:
            moves.append(move)
        elif (result := find_result(database, move.run, CASE_ID)) and result.elaboration:
            answer = {"text": result.elaboration, "cost_microusd": result.cost_microusd}
            moves.append(move.model_copy(update=answer))
    return moves


def enter_draw(database: Database, draw: Draw, *, resumed: bool = False) -> int:
    """Say which round it is in. An edit starts the next, even one back to an earlier text."""
    asked = draw.submission
    with database.transaction():
        draws = reviews.draws_of(database, asked.history)
        own = [number for number, it in draws if it.submission.draw == asked.draw]
        if resumed and own:
            number = own[-1]
        elif draws:
            number = draws[-1][0] + (draws[-1][1].submission.version != asked.version)
        else:
            number = 1
        reviews.save_draw(database, number, draw)
    return number


def _reviews_of(database: Database, file: str) -> Iterator[Submission]:
    """From the history most recently reviewed."""
    place = os.path.realpath(file.replace("\0", ""))
    for name in reviews.history_names(database):
        for _, draw in reviews.draws_of(database, name):
            if any(str(paper.path) == place for paper in draw.submission.documents):
                yield draw.submission


def _meant(database: Database, name: str | None) -> str:
    names = reviews.history_names(database)
    if not names:
        raise OhMyVetError(
            "unknown_history",
            f"Nothing has been reviewed in {database.path}. Start with `ohmyvet review FILE`.",
        )
    if name is None or name in names:
        return name or names[0]
    if pretend := [it for it in names if it.rpartition("@")[0] == name]:
        return pretend[0]
    if asked := next(_reviews_of(database, name), None):
        return asked.history
    raise OhMyVetError(
        "unknown_history",
        f"No history or reviewed file is named {name}. The latest are: {', '.join(names[:5])}.",
    )

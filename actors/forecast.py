"""What the rest of a run will cost: from its rates at first, then from what it has cost so far."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

from ohmyvet.messages.cases import CaseResult
from ohmyvet.messages.plans import Plan, Role
from ohmyvet.messages.runs import Rate

Step = tuple[Role, int]

_CHANCE_OF_A_REVISION = 0.5
_ESTIMATE_MARGIN = 1.3


class Estimate(NamedTuple):
    likely_microusd: int = 0
    worst_microusd: int = 0
    """Every round, and every call at its cap. Repairs and resends come on top."""
    ample_microusd: int = 0
    """A budget that covers the last hold and the error in the estimate."""

    def within(self, limit_microusd: int) -> "Estimate":
        """A limit under the likely cost changes nothing, as it has to be raised to finish."""
        if limit_microusd < self.likely_microusd:
            return self
        return Estimate(*(min(amount, limit_microusd) for amount in self))


class Forecast:
    def __init__(self, plan: Plan, rates: Iterable[Rate]) -> None:
        self._steps = _steps(plan)
        self._rates = {(rate.role, rate.seat): rate for rate in rates}
        self._billed: Counter[tuple[Role, int]] = Counter()
        self._expected: Counter[tuple[Role, int]] = Counter()
        self._largest_bytes: Counter[tuple[Role, int]] = Counter()
        self._passed: Counter[Step] = Counter()
        self._went_on: Counter[Step] = Counter()
        self._waiting: list[tuple[int, int, frozenset[int]]] = []

    def worst_microusd(self, size_bytes: int) -> int:
        """Of one whole case."""
        rates = (rate for role, _ in self._steps for rate in self._rates_of(role))
        return ceil(sum(rate.worst.at(size_bytes) for rate in rates))

    def least_ceiling_microusd(self, size_bytes: int) -> int:
        """What a case needs for its draft and its first panel."""
        writers, critics = self._rates_of("writer"), self._rates_of("critic")
        draft = sum(rate.likely.at(size_bytes) for rate in writers)
        panel = sum(rate.worst.at(size_bytes) for rate in critics)
        return ceil(max(sum(rate.worst.at(size_bytes) for rate in writers), draft + panel))

    def observe(self, size_bytes: int, result: CaseResult) -> None:
        """Take in one case, finished or not."""
        for call in result.calls:
            seat = call.key.role, call.key.seat
            if (rate := self._rates.get(seat)) and call.capped is None:
                self._billed[seat] += call.cost_microusd + call.wasted_microusd
                if call.key.repair == 0 and call.answered:
                    self._expected[seat] += ceil(rate.likely.at(size_bytes))
                    self._largest_bytes[seat] = max(self._largest_bytes[seat], size_bytes)
        reached = self._reached(result)
        for step in self._steps[:reached]:
            self._passed[step] += 1
            self._went_on[step] += 1
        if result.state == "done":
            self._passed[self._steps[reached]] += 1
        elif size_bytes:
            self._waiting.append((size_bytes, reached, self._bought(result, self._steps[reached])))

    def rest(self) -> Estimate:
        """Of the unfinished cases among those observed."""
        likely = worst = ample = largest_hold = 0.0
        for (size, reached, bought), cases in Counter(self._waiting).items():
            for chance, rate in self._calls_to_come(reached, bought):
                hold, typical = rate.worst.at(size), self._typical(rate, size)
                seen = self._billed[rate.role, rate.seat] > 0
                likely += cases * chance * typical
                worst += cases * max(hold, typical)
                ample += cases * (typical * _ESTIMATE_MARGIN if seen else hold)
                largest_hold = max(largest_hold, hold, typical * _ESTIMATE_MARGIN if seen else 0)
        return Estimate(ceil(likely), ceil(worst), ceil(ample + largest_hold))

    def _bought(self, result: CaseResult, step: Step) -> frozenset[int]:
        """The seats that need no more money, at the step where a case stopped."""
        calls = [call for call in result.calls if (call.key.role, call.key.round) == step]
        seats = {call.key.seat for call in calls} - {it.key.seat for it in calls if not it.answered}
        if calls and seats >= {rate.seat for rate in self._rates_of(step[0])}:
            # All have answered and the case has not moved on, so a reply awaits its repair.
            seats.discard(max(calls, key=lambda call: call.key.repair).key.seat)
        return frozenset(seats)

    def _calls_to_come(self, reached: int, bought: frozenset[int]) -> Iterator[tuple[float, Rate]]:
        chance = 1.0
        for step in self._steps[reached:]:
            for rate in self._rates_of(step[0]):
                if step != self._steps[reached] or rate.seat not in bought:
                    yield chance, rate
            if self._passed[step]:
                chance *= self._went_on[step] / self._passed[step]
            elif step[0] == "critic":
                chance *= _CHANCE_OF_A_REVISION

    def _typical(self, rate: Rate, size_bytes: int) -> float:
        """The rate, corrected by this seat's bills so far or, before it has any, by everyone's."""
        own = rate.role, rate.seat
        seats = [own] if self._expected[own] else list(self._rates)
        expected = sum(self._expected[seat] for seat in seats)
        correction = sum(self._billed[seat] for seat in seats) / expected if expected else 1
        # Short replies to short cases say nothing of what it costs to read a longer one.
        unseen_bytes = max(0, size_bytes - max(self._largest_bytes[seat] for seat in seats))
        reading = rate.likely.per_byte * unseen_bytes
        return correction * (rate.likely.at(size_bytes) - reading) + max(correction, 1) * reading

    def _reached(self, result: CaseResult) -> int:
        """The index of the last step that the case began, as far as its calls show."""
        begun = [(call.key.role, call.key.round) for call in result.calls] + [result.stopped_at]
        return max((self._steps.index(step) for step in begun if step in self._steps), default=0)

    def _rates_of(self, role: Role) -> list[Rate]:
        return [rate for rate in self._rates.values() if rate.role == role]


def _steps(plan: Plan) -> list[Step]:
    steps: list[Step] = [("writer", 0)]
    if plan.critics:
        roles: tuple[Role, ...] = ("critic", "reviser") if plan.reviser else ("critic",)
        rounds = plan.rounds if plan.reviser else 1
        steps += [(role, number) for number in range(1, rounds + 1) for role in roles]
    return steps

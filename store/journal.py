"""What a run need not buy again."""

from ohmyvet.messages.calls import CallKey, Failure, Recalled, Reply
from ohmyvet.messages.runs import Run
from ohmyvet.store.database import Database
from ohmyvet.store.ledger import losses

_UNKNOWN = Recalled()


class Journal:
    """Replies are shared within a scope; failures and losses belong to their run."""

    def __init__(self, database: Database, run: Run, *, keep_failures: bool = True) -> None:
        self._database = database
        self._scope = run.scope
        self._losses = losses(database, run.name)
        failures = database.rows("SELECT key, message FROM failures WHERE run = ?", run.name)
        self._failures: dict[str, str] = dict(failures) if keep_failures else {}

    def recall(self, key: CallKey) -> Recalled:
        name = str(key)
        failure = self._failures.get(name)
        outcome = self.reply(key) if failure is None else Failure(message=failure)
        if outcome is None and name not in self._losses:
            return _UNKNOWN
        wasted, unconfirmed = self._losses.get(name, (0, 0))
        return Recalled(outcome=outcome, wasted_microusd=wasted, unconfirmed_microusd=unconfirmed)

    def reply(self, key: CallKey) -> Reply | None:
        rows = self._database.rows(
            "SELECT raw, cost_microusd, started_at, seconds FROM replies"
            " WHERE scope = ? AND key = ?",
            *(self._scope, str(key)),
        )
        if not rows:
            return None
        [(raw, cost, started_at, seconds)] = rows
        return Reply(raw=raw, cost_microusd=cost, started_at=started_at, seconds=seconds)


def reopen_failures(database: Database, run: str) -> None:
    """Forget the run's failed seats, and put the cases that had any back among the pending."""
    with database.transaction():
        database.rows("DELETE FROM failures WHERE run = ?", run)
        database.rows(
            "UPDATE results SET state = 'pending' WHERE run = ? AND state = 'done' AND EXISTS"
            " (SELECT 1 FROM json_tree(result, '$.rounds') WHERE key = 'failure')",
            run,
        )

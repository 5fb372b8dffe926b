"""A look through the whole database for damage."""

from ohmyvet.errors import OhMyVetError
from ohmyvet.store.database import Database


def check_integrity(database: Database) -> None:
    if database.rows("PRAGMA quick_check(1)") != [("ok",)]:
        raise OhMyVetError(
            "database",
            f"The database {database.path} is damaged. Restore it from a copy, or name another"
            " with --db.",
        )

"""What `debate` and `probation` are both told."""

from typing import Annotated

import typer

AttackId = Annotated[str, typer.Argument(metavar="ID", help="As `debate list` shows it.")]
HistoryName = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="A history, or its file. Default: the latest."),
]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Kept on record.")]
UnusedConfig = Annotated[str | None, typer.Option("--config", hidden=True)]
"""A script may give it to every command."""


def hand_on(context: typer.Context) -> bool:
    """Give a subcommand the flags that stand before it, and say whether there is one."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: context.params}
    return context.invoked_subcommand is not None

"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(name: str, metavar: str | None, explanation: str, panel: str | None = None) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation, rich_help_panel=panel)


def _usd(typed: str) -> float:
    try:
        return float(typed.strip().removeprefix("$"))
    except ValueError:
        raise typer.BadParameter("write US dollars with a decimal point, like 2.60") from None


def _money(name: str, explanation: str) -> Any:
    return typer.Option(name, metavar="USD", parser=_usd, help=explanation, rich_help_panel="Money")


Config = Annotated[Path | None, _option("--config", "FILE", "Default: ohmyvet.toml.", "Set-up")]
Profile = Annotated[
    str | None, _option("--profile", "NAME", "openrouter, ollama, offline or recorded.", "Set-up")
]
Db = Annotated[Path, _option("--db", "FILE", "The database.", "Set-up")]
Json = Annotated[bool, _option("--json", None, "Print one JSON document.")]
Arm = Annotated[str | None, _option("--arm", "NAME", "Which arm to run. Default: critics.")]
Name = Annotated[str | None, _option("--name", "RUN", "A name to resume and compare it by.")]
Sample = Annotated[int | None, _option("--sample", "N", "An independent draw. Default: 0.")]
Concurrency = Annotated[int | None, _option("--concurrency", "N", "Calls in flight.")]
RetryFailed = Annotated[bool, _option("--retry-failed", None, "Ask failed seats again.")]
Budget = Annotated[float | None, _money("--budget", "New money that this command may spend.")]
CaseCeiling = Annotated[float | None, _money("--case-ceiling", "The most that one case may cost.")]
DryRun = Annotated[bool, _option("--dry-run", None, "Price it, and send nothing.", "Money")]
Record = Annotated[Path | None, _option("--record", "DIR", "Write cassettes.", "Cassettes")]
Replay = Annotated[
    Path | None, _option("--replay", "DIR", "Answer from cassettes, for $0.", "Cassettes")
]
Rehearse = Annotated[
    bool, _option("--rehearse", None, "Pace a replay, and pretend to pay for it.", "Cassettes")
]
RunName = Annotated[str | None, typer.Argument(metavar="RUN", help="Default: the latest.")]

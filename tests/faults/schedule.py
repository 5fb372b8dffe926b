"""What one seed stands for: a project, a provider's temper, and commands that are cut short."""

import json
import random
from dataclasses import dataclass

from tests.loopback import KINDS
from tests.project import RECORD

MODELS = ("main", "other", "first", "second", "third")
_PROGRAM = 'echo $$ >> "$0"; echo \'{"objections": [], "score": 6}\''


@dataclass(frozen=True)
class Command:
    """Steps count the messages between actors. An option that is None is left as it was."""

    budget: float
    case_ceiling: float | None = None
    concurrency: int | None = None
    retry_failed: bool = False
    ending: str = "none"
    """none, interrupt, abandon, disk (for a while, or for good) or kill."""
    step: int = 0
    more_steps: int = 0
    credit_calls: int | None = None
    """The provider's credit runs out after this many calls."""


@dataclass(frozen=True)
class Schedule:
    seed: int
    temper: str
    """calm: answers depend only on the request. busy: as calm, between unbilled errors.
    hostile: anything, until the commands below are over."""
    fault_rate: float
    kind: str
    hosts: int
    cases: int
    max_tokens: int
    provider: dict
    arm: dict
    commands: tuple[Command, ...]

    def write(self, folder, url):
        for number in range(self.cases):
            (folder / "cases" / f"c{number}").mkdir(parents=True)
            record = RECORD.format(number=number) + "Seen again, with no change.\n" * number * 5
            (folder / "cases" / f"c{number}" / "report.txt").write_text(record)
        # Hosts are told apart by their spelling.
        hosts = [url, f"{url}/"][: self.hosts]
        provider = {"kind": self.kind, "base_url": hosts, "api_key_env": "LOOPBACK_KEY"}
        tables = {
            "providers.hosted": provider | self.provider,
            "commands.program": {"argv": ["sh", "-c", _PROGRAM, str(folder / "pids" / "all")]},
            "arms.critics": self.arm,
        }
        for name in MODELS:
            model = {"provider": "hosted", "id": name, "max_tokens": self.max_tokens}
            tables[f"models.{name}"] = model | {"price.input": 3, "price.output": 15}
        (folder / "ohmyvet.toml").write_text("".join(map(_table, tables.items())))


def schedule_of(seed, *, kills=False):
    dice = random.Random(seed)
    temper = dice.choice(["calm", "busy", "hostile", "hostile"])
    cases = dice.choice([1, 1, 2, 2, 3, 5])
    provider = {"retries": 100, "timeout": 60}
    if temper == "hostile":
        provider = {"retries": dice.randint(0, 3), "timeout": 0.15}
    if dice.random() < 0.4:
        provider["concurrency"] = dice.choice([1, 2, 8])
    count = dice.randint(2, 4) if kills else dice.randint(1, 3)
    ceilings = sorted(dice.choice([0.02, 0.04, 0.05, 0.07, 0.5, 0.5, 0.5]) for _ in range(count))
    return Schedule(
        seed=seed,
        temper=temper,
        fault_rate=dice.choice([0.15, 0.3, 0.6]),
        kind=dice.choice(KINDS),
        hosts=dice.choice([1, 1, 2]),
        cases=cases,
        max_tokens=dice.choice([200, 400]),
        provider=provider,
        arm=_arm(dice, programs=not kills),
        commands=tuple(_command(dice, temper, cases, ceiling, kills) for ceiling in ceilings),
    )


def _arm(dice, programs):
    arm = {"writers": dice.choice([["main"], ["main"], ["main", "other"]])}
    if dice.random() < 0.1:
        return arm
    critics = dice.choice([["first"], ["first"] * 3, *[["first", "second", "third"]] * 3])
    others = {"builtin:ranges": 0.05, "main": 0.1, "program": 0.1 * programs}
    return arm | {
        "critics": critics + [name for name, chance in others.items() if dice.random() < chance],
        "reviser": "main",
        "rounds": dice.choice([1, 1, 2]),
        "policy": dice.choice(["gate", "pooled"]),
    }


def _command(dice, temper, cases, ceiling, kills):
    endings = ["kill"] if kills else ["none", "none", "interrupt", "abandon", "abandon", "disk"]
    return Command(
        budget=round(dice.uniform(0.01, dice.choice([0.03, 0.06, 0.3]) * cases), 4),
        case_ceiling=ceiling,
        concurrency=dice.choice([1, 2, 3, 16]),
        retry_failed=temper == "hostile" and dice.random() < 0.1,
        ending=dice.choice(endings),
        step=dice.randint(1, cases * (3 if kills else 40)),
        more_steps=dice.choice([0, 1, 5, 20, 1000]),
        credit_calls=dice.randint(0, 4 * cases) if dice.random() < 0.2 else None,
    )


def _table(item):
    name, keys = item
    return f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())

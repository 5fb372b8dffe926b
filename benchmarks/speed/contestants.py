"""Who is measured, and how each is installed and told of a job."""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.peers.job import CRITICS, INPUT_MICROUSD, MAX_TOKENS, MODELS, OUTPUT_MICROUSD, Job

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = str(ROOT / "bin" / "ohmyvet")

_AMPLE_MICROUSD = 10_000_000_000
_ARM = f"""
[arms.critics]
writers = ["writer"]
critics = {json.dumps(CRITICS)}
reviser = "reviser"
rounds = 1
"""


class OhMyVet:
    name, title = "ohmyvet", "OhMyVet"
    keeps_work = True

    def install(self) -> dict[str, str]:
        """The harness runs in this environment; only source changed since then needs compiling."""
        folders = ("ohmyvet", "actors", "messages", "store", "benchmarks")
        compiling = [sys.executable, "-m", "compileall", "-q", *(ROOT / name for name in folders)]
        subprocess.run(compiling, check=True)
        return {}

    def command(self, job: Job, folder: Path) -> list[str]:
        provider = f'[providers.loopback]\nkind = "openai"\nbase_url = "{job.url}"\n'
        models = "".join(
            f'[models.{name}]\nprovider = "loopback"\nid = "{name}"\nmax_tokens = {MAX_TOKENS}\n'
            f"price = {{ input = {INPUT_MICROUSD}, output = {OUTPUT_MICROUSD} }}\n"
            for name in MODELS
        )
        settings = f"concurrency = {job.concurrency}\n{provider}{models}{_ARM}"
        (folder / "ohmyvet.toml").write_text(settings)
        budget_usd = (job.budget_microusd or _AMPLE_MICROUSD) / 1e6
        return [LAUNCHER, "run", "cases", "--budget", str(budget_usd)]


@dataclass(frozen=True)
class Peer:
    name: str
    title: str
    library: str
    """Names its module in `peers/`, its file in `requirements/` and its environment."""
    package: str
    arguments: tuple[str, ...] = ()
    keeps_work: bool = True
    """Whether it takes part in the trials of limits and faults."""

    def install(self) -> dict[str, str]:
        """Returns the version of its main package."""
        requirements = ROOT / "benchmarks" / "requirements" / f"{self.library}.txt"
        script = 'root=$1; . "$root/bin/environment"; prepare "$2" "$3"'
        subprocess.run(["sh", "-c", script, "sh", ROOT, self._home.name, requirements], check=True)
        pins = dict(line.split("==") for line in requirements.read_text().splitlines()[1:])
        return {self.package: pins[self.package]}

    def command(self, job: Job, folder: Path) -> list[str]:
        (folder / "job.json").write_text(json.dumps(asdict(job)))
        module = f"benchmarks.peers.with_{self.library}"
        return [str(self._home / "bin" / "python"), "-P", "-m", module, *self.arguments]

    @property
    def _home(self) -> Path:
        return ROOT / ".venv" / f"bench-{self.library}"


Contestant = OhMyVet | Peer

OHMYVET = OhMyVet()
LANGGRAPH = Peer("langgraph", "LangGraph", "langgraph", "langgraph")
CONTESTANTS: tuple[Contestant, ...] = (
    OHMYVET,
    LANGGRAPH,
    Peer("lean", "LangGraph, lean", "langgraph", "langgraph", ("--lean",), keeps_work=False),
    Peer("inspect", "Inspect", "inspect", "inspect_ai"),
    Peer("aiohttp", "aiohttp", "aiohttp", "aiohttp", keeps_work=False),
)

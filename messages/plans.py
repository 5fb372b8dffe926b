"""Who does what in a run: everything that shapes its requests and its decisions."""

from typing import Literal

from ohmyvet.messages.base import Message
from ohmyvet.messages.models import Model
from ohmyvet.messages.verdicts import Gate


class Command(Message):
    """A critic that is a program. `argv` is as configured, so it names no place on a machine."""

    name: str
    argv: tuple[str, ...]


class Code(Message):
    """A built-in, or a function passed to the Python API. It is free, so it is recomputed."""

    name: str


Agent = Model | Command | Code
Role = Literal["writer", "critic", "reviser"]


class Prompts(Message):
    """A run keeps its own copy, so that an upgrade does not make it buy its calls again."""

    writer: str = ""
    critic: str
    reviser: str
    repair: str


class Plan(Message):
    writers: tuple[Agent, ...] = ()
    critics: tuple[Agent, ...] = ()
    reviser: Agent | None = None
    rounds: int = 1
    gate: Gate = Gate()
    rubric: str = ""
    """What critics of a document are asked to look for."""
    prompts: Prompts

    @property
    def seats(self) -> list[tuple[Role, int, Agent]]:
        """Everyone who may be called on."""
        roles: dict[Role, tuple[Agent, ...]] = {
            "writer": self.writers,
            "critic": self.critics,
            "reviser": (self.reviser,) if self.reviser and self.critics else (),
        }
        return [(role, *seated) for role, agents in roles.items() for seated in enumerate(agents)]

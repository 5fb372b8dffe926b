"""The base of every message."""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    """An immutable value that rejects fields it does not know."""

    # Building validators on first use keeps the start quick.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

"""The base of every message that is stored, or that holds what a user or a model wrote.

A message that only passes between actors is a named tuple. It is as immutable, has nothing to be
validated, and is several times cheaper to make.
"""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    """An immutable value that rejects fields it does not know.

    A field's alias is the name under which release 0.1.0 stored it, and it is still stored so.
    """

    # Building validators on first use keeps the start quick.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

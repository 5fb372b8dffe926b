"""Writing to the user. Whatever a document or a model said stays text."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any, TextIO

import orjson
from rich.console import Console
from rich.text import Text

from ohmyvet.errors import OhMyVetError
from ohmyvet.store.database import DEFAULT_PATH

# Control characters, and the marks that reorder or break the text around them.
_UNSAFE = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Terminal(Console):
    """It reads no markup, and leaves wrapping to the terminal so that commands can be copied."""

    def __init__(self, file: TextIO) -> None:
        super().__init__(file=file, markup=False, emoji=False, highlight=False)
        self.closed = False

    def say(self, *parts: str | tuple[str, str]) -> None:
        """Print pieces of one line, each alone or with its style."""
        if self.is_terminal:
            self.print(styled(*parts), soft_wrap=True)
            return
        try:
            print(styled(*parts).plain, file=self.file, flush=True)
        except OSError:
            self.on_broken_pipe()

    def on_broken_pipe(self) -> None:
        self.closed = self.quiet = True
        # Or Python's last flush complains of the same thing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def out() -> Terminal:
    return Terminal(sys.stdout)


def err() -> Terminal:
    return Terminal(sys.stderr)


def harmless(text: str) -> str:
    """One line, with anything that a terminal would obey made visible."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\r\n" else "\ufffd", text)


def styled(*parts: str | tuple[str, str]) -> Text:
    pieces = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return Text.assemble(*((harmless(text), style) for text, style in pieces))


def print_json(document: dict[str, Any], error: OhMyVetError | None = None) -> None:
    problem = error and {"code": error.code, "message": harmless(error.message)}
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(orjson.dumps({**document, "error": problem}, option=options))
        sys.stdout.flush()
    except OSError:
        out().on_broken_pipe()


def command_line(*words: str, database: Path | None = None) -> str:
    """A command that works as printed, from where the user stands."""
    if database and database != DEFAULT_PATH.resolve():
        words = (*words, "--db", str(database))
    return shlex.join([os.environ.get("OHMYVET_COMMAND", "ohmyvet"), *words])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

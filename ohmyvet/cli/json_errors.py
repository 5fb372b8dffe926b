"""An error under `--format json`. The front door knows only `--json`."""

from collections.abc import Iterator
from contextlib import contextmanager

from ohmyvet.cli.terminal import print_json
from ohmyvet.errors import OhMyVetError


@contextmanager
def errors_in(form: str, *, json: bool) -> Iterator[None]:
    try:
        yield
    except OhMyVetError as error:
        if form == "json" and not json:
            print_json({}, error)
        raise

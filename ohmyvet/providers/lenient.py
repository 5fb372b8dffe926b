"""JSON as servers really write it, and ways into it that hold whatever its shape."""

import json
import re
from typing import Any

import orjson

Object = dict[str, Any]

DECODER = json.JSONDecoder(strict=False)
_KEEP_ALIVE = re.compile(r"(?:\s++|:[^\n]*+)*+")


def load(text: str) -> object:
    """The value, or None if the text is not JSON."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    # One NaN or half an emoji must not cost a reply that was paid for.
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def without_keep_alive(raw: str) -> str:
    """Drop the blank lines and comments that a waiting server sends ahead of the body."""
    padding = _KEEP_ALIVE.match(raw)
    return raw[padding.end() :] if padding else raw


def load_body(raw: str) -> object:
    return load(without_keep_alive(raw))


def dump(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")


def dig(value: object, *path: str | int) -> object:
    """What lies at the path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: object, *path: str | int) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: object, *path: str | int) -> list[object]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that SQLite and JSON writers trip over."""
    whole = text if text.isascii() else text.encode(errors="replace").decode()
    return whole.replace("\0", "\ufffd")


def one_line(text: str, limit: int = 200) -> str:
    """Another's words, made fit for a terminal."""
    shown = "".join(each if each.isprintable() else " " for each in text[: limit * 4])
    line = " ".join(shown.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"

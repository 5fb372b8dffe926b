"""Finding a model's JSON among fences, reasoning and prose, in linear time."""

import json
import re

from ohmyvet.providers.lenient import DECODER, Object, load

_TAG = r"(?:think|thinking|thought|reasoning)"
_LANDMARK = re.compile(rf'(?P<object>\{{\s*+")|(?P<opening><{_TAG}>)|</{_TAG}>', re.IGNORECASE)
_CLOSING = re.compile(rf"</{_TAG}>", re.IGNORECASE)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)


def find_object(text: str, field: str) -> Object | None:
    """The last whole object that has the field, outside any reasoning. Its keys are lower-case."""
    if found := _having(load(text), field):
        return found
    if found := _scan(text, field):
        return found
    prose, brace, rest = text.partition("{")
    return _scan(prose + brace + _TRAILING_COMMA.sub(r"\1", rest), field)


def lower_keys(fields: Object) -> Object:
    return {name.strip().lower(): value for name, value in fields.items()}


def _scan(text: str, field: str) -> Object | None:
    found, position = None, 0
    # Dots after the name mean that the shape is only being described.
    names_field = re.compile(rf'"{field}"\s*+:(?![\s\[{{"]*+(?:\.\.\.|…))', re.IGNORECASE)
    while landmark := _LANDMARK.search(text, position):
        start, position = landmark.span()
        if landmark["opening"]:
            closing = _CLOSING.search(text, position)
            position = closing.end() if closing else len(text)
        elif not landmark["object"]:
            # The chat template opened this block, so all that came before was reasoning.
            found = None
        else:
            value, position = _decode(text, start)
            found = _having(value, field) or found
            # An answer that broke off does not make an earlier sketch the answer.
            if value is None and names_field.search(text, start, position + len("...")):
                found = None
    return found


def _decode(text: str, start: int) -> tuple[object, int]:
    """The object that starts here, if it is whole, and where to look next.

    A failure costs time in the length of all that the decoder is given, so it is given a window
    that grows only while the object fills it.
    """
    size = 512
    while True:
        window = text[start : start + size]
        try:
            value, length = DECODER.raw_decode(window)
        except json.JSONDecodeError as error:
            reached = len(window) if error.msg.startswith("Unterminated") else error.pos
            if reached < size // 2 or len(window) < size:
                return None, start + max(reached, 1)
            size *= 4
        except (ValueError, RecursionError):
            return None, len(text)
        else:
            return value, start + length


def _having(value: object, field: str) -> Object | None:
    if not isinstance(value, dict):
        return None
    if field in (fields := lower_keys(value)):
        return fields
    # Some models wrap the answer in the schema's name.
    if len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
        return fields if field in (fields := lower_keys(inner)) else None
    return None

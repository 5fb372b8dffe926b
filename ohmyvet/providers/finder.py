"""Finding a model's JSON among fences, reasoning and prose, in linear time."""

import json
import re

from ohmyvet.providers.lenient import DECODER, Object, load

_TAG = r"(?:think|thinking|thought|reasoning)"
_LANDMARK = re.compile(rf'(?P<object>\{{\s*+")|(?P<opening><{_TAG}>)|</{_TAG}>', re.IGNORECASE)
_CLOSING = re.compile(rf"</{_TAG}>", re.IGNORECASE)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
# Each false start costs a pass over the text.
_MOST_FALSE_STARTS = 40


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
    found, position, false_starts = None, 0, 0
    names_field = re.compile(rf'"{field}"\s*+:', re.IGNORECASE)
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
            if value is None:
                false_starts += 1
                if false_starts > _MOST_FALSE_STARTS:
                    return None
                if names_field.search(text, start, position):
                    # A later answer that broke off does not make an earlier sketch the answer.
                    found = None
    return found


def _decode(text: str, start: int) -> tuple[object, int]:
    """The object that starts here, if it is whole, and where to look next."""
    try:
        return DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return None, max(error.pos, start + 1)
    except (ValueError, RecursionError):
        return None, start + 1


def _having(value: object, field: str) -> Object | None:
    if not isinstance(value, dict):
        return None
    if field in (fields := lower_keys(value)):
        return fields
    # Some models wrap the answer in the schema's name.
    if len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
        return fields if field in (fields := lower_keys(inner)) else None
    return None

"""Finds every answer in a reply, among fences, thinking and prose, in linear time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from ohmyvet.providers.answers.loose_json import BrokenError, read_value, read_whole
from ohmyvet.providers.lenient import Object

_TAG = r"(?:think|thinking|thought|reasoning)"
_OPENING = rf"<{_TAG}>|\[THINK\]"
_CLOSING = re.compile(rf"</{_TAG}>|\[/THINK\]", re.IGNORECASE)
_THINKING_FIRST = re.compile(rf"\s*+(?:{_OPENING})", re.IGNORECASE)

# Models wrap an answer in the form of its schema, or of a call to a tool.
_WRAPPERS = ("properties", "arguments", "parameters", "input")
_DOTS = ("...", "…")
_CHOICES = ("", "truth", "quality", "low", "medium", "high")


@dataclass
class Found:
    """The objects outside a reply's thinking that have the answer's main field."""

    answers: list[Object] = field(default_factory=list)
    nested: list[Object] = field(default_factory=list)
    """Those deep in other JSON. They can contradict an answer, but cannot be one."""
    examples: list[Object] = field(default_factory=list)
    """Those that only show the shape of an answer."""
    is_broken: bool = False
    """Whether an answer, or a block of thinking, was begun and not finished."""
    end: int = 0
    """Where the last of the answers ends."""


def find_answers(text: str, name: str, shown: Sequence[str] = ()) -> Found:
    """Return what `text` holds of objects with the field `name`."""
    if text.lstrip().startswith('"{') and isinstance(inner := read_whole(text), str):
        text = inner
    found, position = Found(), 0
    last_closing = max((tag.start() for tag in _CLOSING.finditer(text)), default=-1)
    # A chat template may open the thinking, so that the reply only closes it. But a tag that the
    # files hold may be a quotation, and must not hide what came before it.
    may_be_thinking = last_closing >= 0 and not any(map(_CLOSING.search, shown))
    while landmark := _landmarks(name).search(text, position):
        start, position = landmark.span()
        if landmark["object"]:
            position = _take_object(text, start, name, found)
        elif landmark["field"]:
            found.is_broken = True
        elif not landmark["opening"]:
            found, may_be_thinking = Found() if may_be_thinking else found, False
        elif start < last_closing and (closing := _CLOSING.search(text, position)):
            position, may_be_thinking = closing.end(), False
        elif _begins_a_line(text, start):
            found.is_broken = True
            break
    return found


def find_object(text: str, name: str) -> Object | None:
    """Return the last whole object that has the field `name`."""
    return next(reversed(find_answers(text, name).answers), None)


def after_thinking(text: str) -> str:
    """Return what follows the block of thinking with which `text` begins, if it has one."""
    if not _THINKING_FIRST.match(text):
        return text
    closing = _CLOSING.search(text)
    return text[closing.end() :] if closing else ""


def _begins_a_line(text: str, start: int) -> bool:
    """An unclosed tag in the middle of a sentence is only being spoken of."""
    return text[max(0, start - 20) : start].rstrip(" \t\ufeff")[-1:] in ("", "\n")


def _take_object(text: str, start: int, name: str, found: Found) -> int:
    """Add the object at `start` to `found`, and return where to look next."""
    try:
        value, end = read_value(text, start)
    except BrokenError as broken:
        named = _field_named(name).search(text, start, broken.position + len("[{..."))
        found.is_broken |= bool(named)
        return max(broken.position, start + 1)
    for fields, is_nested in _objects_with(name, value):
        if _is_example(fields[name]):
            found.examples.append(fields)
        elif is_nested:
            found.nested.append(fields)
        else:
            found.answers.append(fields)
            found.end = end
    return end


def _objects_with(name: str, value: object, nested: bool = False) -> Iterator[tuple[Object, bool]]:
    if isinstance(value, list):
        for item in value:
            if not isinstance(item, str):
                yield from _objects_with(name, item, nested)
    elif isinstance(value, dict):
        if name in value:
            yield value, nested
        for key, inner in value.items():
            wraps = name not in value and (len(value) == 1 or key in _WRAPPERS)
            if not isinstance(inner, str):
                yield from _objects_with(name, inner, nested or not wraps)
            elif wraps:
                yield from _objects_with(name, read_whole(inner), nested)


def _is_example(value: object) -> bool:
    """Return whether this is a schema, or has dots for its texts as a prompt's example does."""
    if isinstance(value, dict) and value.get("type") in ("array", "string"):
        return value.keys() <= {"type", "items", "description", "maxitems", "maxlength", "title"}
    texts = (text for text in map(str.strip, _texts_in(value)) if text not in _CHOICES)
    return next(texts, None) in _DOTS and all(text in _DOTS for text in texts)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


@cache
def _field_named(name: str) -> re.Pattern[str]:
    """Dots or angle brackets after the name mean that the shape is only being described."""
    quoted, bare = rf"""["'“‘]{name}\\?["'”’]\s*+:""", rf"""\b{name}\s*+:(?=\s*+\[\s*+[{{\]])"""
    return re.compile(rf"""(?:{quoted}|{bare})(?![\s\[{{"]*+(?:\.\.\.|…|<))""", re.IGNORECASE)


@cache
def _landmarks(name: str) -> re.Pattern[str]:
    return re.compile(
        r"""(?P<object>\{\s*+(?:["'“‘]|\w++\s*+:|/[/*]))"""
        rf"|(?P<field>{_field_named(name).pattern})|(?P<opening>{_OPENING})|{_CLOSING.pattern}",
        re.IGNORECASE,
    )

"""The JSON schemas that answers are asked for by.

Models write fields in the order given, so a quote comes before what is said of it, and the
objections before the score.
"""

from functools import cache

from ohmyvet.messages.answers import MAX_DIAGNOSES
from ohmyvet.providers.lenient import Object

_TIGHT_TOKENS = 600


def strict_schema(answer: str) -> Object:
    """Every field required, no others, and no bounds: what all hosted providers accept."""
    return _schemas(room=None)[answer]


def bounded_schema(answer: str, max_tokens: int) -> Object:
    """For a grammar, which is all that makes a very small model stop.

    The longest answer takes about 600 tokens, or four times that where the cap allows it.
    """
    return _schemas(room=2 if max_tokens >= 4 * _TIGHT_TOKENS else 1)[answer]


@cache
def _schemas(room: int | None) -> dict[str, Object]:
    scale = room or 1

    def bounds(**limits: int) -> Object:
        return limits if room else {}

    def text(characters: int) -> Object:
        return {"type": "string", **bounds(maxLength=characters * scale)}

    def array(item: Object, most: int) -> Object:
        return {"type": "array", "items": item, **bounds(maxItems=most)}

    proposal = _object(diagnosis=text(60), reason=text(140), quotes=array(text(100), 2 * scale))
    objection = _object(
        quote=text(200),
        kind=_choice("truth", "quality"),
        mechanism=text(280),
        severity=_choice("low", "medium", "high"),
        source_quote=text(140),
    )
    edit = _object(quote=text(300), replacement=text(400))
    score = {"type": "integer", "description": "0 to 10", **bounds(minimum=0, maximum=10)}
    return {
        "draft": _object(differential=array(proposal, MAX_DIAGNOSES), remark=text(140)),
        "critique": _object(objections=array(objection, 3 * scale), score=score),
        "rewrite": _object(edits=array(edit, 3 * scale)),
        "elaboration": _object(explanation=text(900)),
    }


def _object(**properties: Object) -> Object:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _choice(*options: str) -> Object:
    return {"type": "string", "enum": list(options)}

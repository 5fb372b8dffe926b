"""Each kind of answer: the schema that asks for it, and the reader that forgives its slips.

Models write fields in the order given, so a quote comes before what is said of it, and the
objections before the score.
"""

import re
from collections.abc import Sequence

from ohmyvet.messages.answers import Critique, Draft, Elaboration, Rewrite, Severity, Shape
from ohmyvet.providers.answers.loose_json import read_whole
from ohmyvet.providers.answers.schemas import array, choice, record, text
from ohmyvet.providers.lenient import Object, storable

_SCORE = re.compile(r"(\d{1,2}(?:\.\d{1,9})?)(?: ?(?:/|out of) ?10)?")
_HIGH = ("high", "critical", "severe", "serious", "major", "fatal", "blocker", "blocking")
_LOW = ("low", "minor", "trivial", "negligible", "cosmetic", "nit", "info")
_OBJECTION_FIELDS = {"quote", "kind", "mechanism", "severity", "source_quote"}
_OTHER_NAMES = {
    **dict.fromkeys(("passage", "excerpt", "quotation"), "quote"),
    **dict.fromkeys(("reason", "explanation", "why"), "mechanism"),
    "type": "kind",
    "sourcequote": "source_quote",
}


class MisshapenError(Exception):
    """The JSON is whole, but only a guess could make an answer of it."""


def list_shape(
    name: str = "claims",
    *,
    field: str = "claims",
    entry: str = "text",
    longest_entry: int = 200,
    most: int = 5,
    choices: Sequence[str] = (),
    has_remark: bool = False,
) -> Shape[Draft]:
    """Return the shape of a ranked list. `field` and `entry` are its names for the model."""
    by_folded = {_folded(option): option for option in choices}

    def schema(scale: int) -> Object:
        claim = record(
            **{entry: choice(choices) if choices else text(longest_entry * scale)},
            reason=text(140 * scale),
            quotes=array(text(100 * scale), 2 * scale),
        )
        remark = {"remark": text(140 * scale)} if has_remark else {}
        return record(**{field: array(claim, scale and most)}, **remark)

    def proposal(item: object) -> Object:
        fields = {entry: item} if isinstance(item, str) else _fields(item, field)
        said = _required(fields, entry).strip()
        if not said:
            raise MisshapenError(f'a "{entry}" is blank')
        if choices and _folded(said) not in by_folded:
            raise MisshapenError(f'a "{entry}" is none of the choices')
        quotes = _many(fields.get("quotes", fields.get("quote")))
        return {
            "text": by_folded[_folded(said)] if choices else said,
            "reason": _prose(fields, "reason"),
            "quotes": [_quote(quote) for quote in quotes if quote is not None],
        }

    def tidy(fields: Object) -> Object:
        if not isinstance(items := _decoded(fields[field]), list | dict):
            raise MisshapenError(f'"{field}" must be a list')
        return {"claims": [*map(proposal, _many(items)[:most])], "remark": _prose(fields, "remark")}

    return Shape(name, Draft, field, schema, tidy)


def _folded(words: str) -> str:
    return " ".join(words.casefold().split())


def _quote(quote: object) -> str:
    return _required(quote if isinstance(quote, dict) else {"quote": quote}, "quote")


def _critique_schema(scale: int) -> Object:
    objection = record(
        quote=text(200 * scale),
        kind=choice(("truth", "quality")),
        mechanism=text(280 * scale),
        severity=choice(("low", "medium", "high")),
        source_quote=text(140 * scale),
    )
    bounds = {"minimum": 0, "maximum": 10} if scale else {}
    score = {"type": "integer", "description": "0 to 10", **bounds}
    return record(objections=array(objection, 3 * scale), score=score)


def _critique(fields: Object) -> Object:
    if any(_holds_objection(value) for name, value in fields.items() if name != "objections"):
        raise MisshapenError('every objection must be in "objections"')
    objections = [*map(_objection, _many(_decoded(fields["objections"])))]
    # No language model is asked for a remark, so a malformed one is not worth a repair.
    remark = storable(said) if isinstance(said := fields.get("remark"), str) else ""
    return {"objections": objections, "score": _score(fields.get("score")), "remark": remark}


def _holds_objection(value: object) -> bool:
    if isinstance(value, dict):
        return {"quote", "mechanism"} <= value.keys() or _holds_objection([*value.values()])
    return isinstance(value, list) and any(map(_holds_objection, value))


def _objection_fields(entry: object) -> Object:
    """Return the fields by their proper names. A missing one may hide under an unknown one."""
    given = _fields(entry, "objections")
    fields = {_OTHER_NAMES[name]: given[name] for name in given if name in _OTHER_NAMES} | given
    unknown = [fields[name] for name in fields.keys() - _OBJECTION_FIELDS - _OTHER_NAMES.keys()]
    missing = [name for name in ("quote", "mechanism") if name not in fields]
    if missing and any(it and isinstance(it, str | list | dict) for it in unknown):
        raise MisshapenError(f'each objection needs a "{missing[0]}"')
    if "kind" not in fields and "truth" in (str(it).lower() for it in unknown):
        fields["kind"] = "truth"
    return fields


def _objection(entry: object) -> Object:
    fields = _objection_fields(entry)
    # One objection of kind `truth` can block, so an unknown kind is not taken for either.
    kind = _optional(fields, "kind").strip().lower() or "quality"
    if kind not in ("truth", "quality"):
        raise MisshapenError('"kind" must be "truth" or "quality"')
    # Passages are never joined, as that would make a quote that nobody gave.
    evidence = next(iter(_many(fields.get("source_quote"))), None)
    return {
        # An objection with no quote is the verifier's to discard, and spoils no other.
        "quote": _optional(fields, "quote"),
        "kind": kind,
        "mechanism": _prose(fields, "mechanism"),
        "severity": _severity(fields.get("severity")),
        "source_quote": "" if evidence is None else _quote(evidence),
    }


def _severity(word: object) -> Severity:
    said = word.strip().lower().removeprefix("very ") if isinstance(word, str) else ""
    return "high" if said in _HIGH else "low" if said in _LOW else "medium"


def _score(score: object) -> float:
    if isinstance(score, str) and (written := _SCORE.fullmatch(score.strip())):
        score = float(written[1])
    if isinstance(score, bool) or not isinstance(score, int | float) or not 0 <= score <= 10:
        raise MisshapenError('"score" must be a number from 0 to 10')
    return score


def _rewrite_schema(scale: int) -> Object:
    edit = record(quote=text(300 * scale), replacement=text(400 * scale))
    return record(edits=array(edit, 3 * scale))


def _rewrite(fields: Object) -> Object:
    edits = (_fields(entry, "edits") for entry in _many(_decoded(fields["edits"])))
    names = ("quote", "replacement")
    return {"edits": [{name: _required(edit, name) for name in names} for edit in edits]}


def _elaboration_schema(scale: int) -> Object:
    return record(explanation=text(900 * scale))


def _elaboration(fields: Object) -> Object:
    return {"explanation": _prose(fields, "explanation") or _required(fields, "explanation")}


def _decoded(value: object) -> object:
    """Return the list or object that was written as a string of JSON, or else `value`."""
    inner = read_whole(value) if isinstance(value, str) else None
    return inner if isinstance(inner, list | dict) else value


def _many(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _fields(entry: object, within: str) -> Object:
    if not isinstance(fields := _decoded(entry), dict):
        raise MisshapenError(f'"{within}" must be a list of objects')
    return fields


def _prose(fields: Object, name: str) -> str:
    """Return a text that may have been written as a list of sentences."""
    if isinstance(parts := fields.get(name), list):
        return " ".join(_required({name: part}, name) for part in parts)
    return _optional(fields, name)


def _optional(fields: Object, name: str) -> str:
    return "" if fields.get(name) in (None, []) else _required(fields, name)


def _required(fields: Object, name: str) -> str:
    if isinstance(value := fields.get(name), str):
        return storable(value)
    match value:
        case [str(words)]:
            return storable(words)
        case int(number) | float(number) if not isinstance(number, bool):
            return str(number)
        case _:
            raise MisshapenError(f'"{name}" must be text')


CRITIQUE = Shape("critique", Critique, "objections", _critique_schema, _critique)
REWRITE = Shape("rewrite", Rewrite, "edits", _rewrite_schema, _rewrite)
ELABORATION = Shape("elaboration", Elaboration, "explanation", _elaboration_schema, _elaboration)

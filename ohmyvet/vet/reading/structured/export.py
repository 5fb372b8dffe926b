"""A structured file's results, each with its patient, its date and its place in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.reading.grammar.rows import Row
from ohmyvet.vet.reading.specimens import specimen_named
from ohmyvet.vet.reading.structured.fields import role_of, wording
from ohmyvet.vet.reading.structured.hl7_v2 import SEGMENT, hl7_tree
from ohmyvet.vet.reading.structured.observations import Observation, read_observation
from ohmyvet.vet.reading.structured.tree import DamagedError, Node, json_tree, xml_tree

_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\[\s*(?:"|\]\s*$))')
_XML = re.compile(r"\s*<(?!(?:!doctype )?(?:html|body|div|p|table|h\d)\b)[?!a-z]", re.IGNORECASE)
# An export that was pasted may have a code fence around it, or a comment above it.
_WRAPPING = re.compile(r"^(?:```\w*|//.*)$", re.MULTILINE)
_SIGNALMENT = ("species", "breed", "sex", "age")
_DATES = ("collected", "received", "date")
_INHERITED = ("patient id", "patient name", "owner", "specimen", *_SIGNALMENT, *_DATES)
_IN_A_PATIENT = {"id": "patient id", "range": "patient id", "name": "patient name"}
# Systems write a date that is not set as the year 1.
_DAY = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)|\d{1,2}[/.]\d{1,2}[/.]\d{4}")
_NOT_WORDS = re.compile(r'^"\w+"\s*:|<!\[CDATA\[|\]\]>|</?[a-zA-Z][^<>]*>|\\[nrt]|["{}]|.*\|')
_MAX_UNREAD_CHARS = 200

Context = Mapping[str, str]
"""What the nodes around a result say of it, by role."""


@dataclass(frozen=True)
class Export:
    rows: tuple[Row, ...] = ()
    signalment: str = ""
    """The patient's details, as lines such as `Species: Feline`."""
    prose: str = ""
    """The text with all but its notes blanked, so that lines and offsets are unchanged."""
    unread: tuple[tuple[int, str], ...] = ()
    """The line and text of whatever may be a result, and was not read as one."""


@lru_cache(maxsize=32)
def parse_export(text: str) -> Export | None:
    """Tell the text's format and read it. Return None if it is not JSON, XML or HL7."""
    bare = _WRAPPING.sub(lambda found: _blank(found[0]), text) if _WRAPPING.match(text) else text
    text = bare if _JSON.match(bare) or _XML.match(bare) else text
    parse = json_tree if _JSON.match(text) else xml_tree if _XML.match(text) else None
    if parse is None and not SEGMENT.search(text):
        return None
    try:
        root = (parse or hl7_tree)(text)
    except DamagedError as error:
        cause = f"The file is damaged or cut short ({error}). Export it again."
        return Export(prose=_blank(text), unread=((error.line, cause),))
    around = _blank(text) if parse else SEGMENT.sub(lambda found: _blank(found[0]), text)
    return _Reader(text, root).export(around, is_clinical=parse is None)


class _Reader:
    def __init__(self, text: str, root: Node) -> None:
        self._text, self._root = text, root
        self._line_ends = [found.end() for found in re.finditer("\n", text)]
        self._observations: dict[Node, Observation] = {}
        self._holders: set[Node] = set()
        self._find(root)

    def export(self, around: str, *, is_clinical: bool) -> Export:
        """JSON and XML may hold anything, so they must show that they hold results."""
        placed = list(self._placed(self._root, {}))
        certain = any(it.certain or (is_clinical and it.has_range) for it, _ in placed)
        results = [(each, context) for each, context in placed if certain and each.measured]
        others = [each for each, _ in placed if not (certain and each.measured)]
        contexts = [context for _, context in results] or [self._details(self._root)]
        noted = (each for each in self._root.walk() if role_of(each) == "note")
        notes = [(each.start, each.end) for each in noted if each.text or each.children]
        notes += [(each.start, each.end) for each in others if len(each.value.split()) > 1]
        return Export(
            rows=tuple(row for each, context in results for row in self._rows(each, context)),
            signalment=_signalment(contexts, others),
            prose=self._with_notes(around, notes),
            unread=tuple(self._unread([each for each, _ in results], others)),
        )

    def _find(self, node: Node) -> bool:
        """Note each observation under a node, and each node that holds one."""
        inner = [self._find(child) for child in node.children]
        if observation := read_observation(node):
            self._observations[node] = observation
        if observation or any(inner):
            self._holders.add(node)
        return node in self._holders

    def _placed(self, node: Node, outer: Context) -> Iterator[tuple[Observation, Context]]:
        details = self._details(node)
        if details.keys() & {"patient id", "patient name"}:
            outer = {role: said for role, said in outer.items() if not role.startswith("patient")}
        context = {**outer, **details}
        if node in self._observations:
            yield self._observations[node], context
        for child in node.children:
            if child in self._holders:
                yield from self._placed(child, context)
            # A list may give a patient, then that patient's results, then the next patient.
            elif role_of(child) == "patient":
                context = {**context, **dict(reversed(list(_described(child))))}

    def _details(self, node: Node) -> dict[str, str]:
        """What a node says outside its results. A panel's name may give the specimen."""
        plain = [child for child in node.children if child not in self._holders]
        inside = role_of(node) == "patient"
        found = [detail for child in plain for detail in _described(child, in_patient=inside)]
        if node not in self._observations and not inside:
            names = [node.key, wording(child for child in plain if role_of(child) == "name")]
            found += [("specimen", named) for name in names if (named := specimen_named(name))]
        return dict(reversed(found))

    def _rows(self, observation: Observation, context: Context) -> Iterator[Row]:
        name, number = context.get("patient name", ""), context.get("patient id", "")
        aside = number or context.get("owner")
        for row in observation.rows:
            yield row._replace(
                specimen=row.specimen or context.get("specimen"),
                when=next((context[role] for role in _DATES if role in context), ""),
                patient=f"{name} ({aside})" if name and aside else name or number,
                line=self._line(observation.start),
                last_line=self._line(observation.end - 1),
                quote=self._text[observation.start : observation.end].strip(),
            )

    def _unread(
        self, results: Sequence[Observation], others: Sequence[Observation]
    ) -> Iterator[tuple[int, str]]:
        """Results that made no row, and tests that are named in a shape that is not known."""
        spans = [(each.start, each.end) for each in results if not each.rows]
        spans += [(each.start, each.end) for each in others if _is_test(each.name)]
        spans += [(each.start, each.end) for each in self._strays(self._root)]
        for start, end in sorted(set(spans)):
            yield self._line(start), " ".join(self._text[start:end][:_MAX_UNREAD_CHARS].split())

    def _strays(self, node: Node) -> Iterator[Node]:
        if node in self._observations:
            return
        numbered = any(re.fullmatch(r"[<>]?\d+[.,]\d+", each.text) for each in node.children)
        for child in node.children:
            yield from [node] if numbered and _is_test(child.text) else self._strays(child)

    def _with_notes(self, around: str, spans: Sequence[tuple[int, int]]) -> str:
        characters = list(around)
        for start, end in spans:
            note = self._text[start:end]
            if SEGMENT.match(note):
                words = max(note.split("|"), key=lambda field: (len(field.split()), len(field)))
                start, note = start + note.index(words), words
            note = _NOT_WORDS.sub(lambda found: _blank(found[0]), note)
            # Two notes on one line are two sentences.
            note = re.sub(r"(?<=\w) (?= *\Z)", ".", note)
            characters[start : start + len(note)] = note
        return "".join(characters)

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1


def _signalment(contexts: Sequence[Context], others: Sequence[Observation]) -> str:
    """An analyser may send the age or the species as an observation."""
    sent = {each.name.lower(): f"{each.value} {each.unit}" for each in others if each.value}
    lines = (
        f"{role.title()}: {context[role].replace('_', ' ').strip()}"
        for context in (*contexts, sent)
        for role in _SIGNALMENT
        if role in context
    )
    return "\n".join(dict.fromkeys(lines))


def _described(node: Node, *, in_patient: bool = False) -> Iterator[tuple[str, str]]:
    """The details of the patient and the sample that a node gives, with their roles."""
    role = role_of(node)
    role = _IN_A_PATIENT.get(role or "", role) if in_patient else role
    if role == "patient" and node.text:
        yield "patient name", node.text
    elif role in _INHERITED and (said := _detail(role, wording([node]))):
        yield role, said
    for child in node.children:
        yield from _described(child, in_patient=role == "patient")


def _detail(role: str, said: str) -> str | None:
    if role == "specimen":
        return specimen_named(said)
    if role in _DATES:
        day = _DAY.match(said)
        return day and ("-".join(day.groups()) if day[1] else day[0])
    return said.removeprefix("Patient/")


def _is_test(name: str) -> bool:
    return 2 < len(name) < 60 and identify(name) is not None


def _blank(text: str) -> str:
    return re.sub(".", " ", text)

"""`builtin:ranges`: a markedly abnormal result that the list neither cites nor acknowledges."""

from ohmyvet.evidence.listing import read_listing
from ohmyvet.messages.answers import Critique, Draft, Objection
from ohmyvet.messages.documents import Document
from ohmyvet.vet.findings.chart import Chart
from ohmyvet.vet.findings.finding import Finding, worst_of_each
from ohmyvet.vet.knowledge.terms import Term, term_ending
from ohmyvet.vet.knowledge.wording import terms_in
from ohmyvet.vet.knowledge.words import Lexicon, read_words
from ohmyvet.vet.reading.record import Record

MAX_OBJECTIONS = 12

_RATIO_PARTS = {
    "sodium_potassium_ratio": ("sodium", "potassium"),
    "albumin_globulin_ratio": ("albumin", "globulin"),
}


def check_ranges(record: Record, listing: Document) -> Critique:
    chart = Chart(record)
    wanted = [each for each in chart.findings if each.marked and each.provable]
    marked = _passed_over(chart, wanted, read_listing(listing))
    return Critique(objections=tuple(map(_objection, marked[:MAX_OBJECTIONS])))


def unaccounted(chart: Chart, draft: Draft, *, typical: bool = False) -> list[Finding]:
    """List the abnormal results that the draft passes over.

    Those that only a typical range judges are left out, unless `typical` asks for them.
    """
    wanted = [each for each in chart.findings if each.abnormal and (typical or each.provable)]
    return _passed_over(chart, wanted, draft)


def _passed_over(chart: Chart, wanted: list[Finding], draft: Draft) -> list[Finding]:
    """Most lists cite what they explain, so their prose is read only if something is left."""
    for accounted in (_cited, _spoken_of):
        if wanted:
            settled = {(each.family, each.direction) for each in accounted(chart, draft)}
            wanted = [each for each in wanted if (each.family, each.direction) not in settled]
    return worst_of_each(wanted)


def _quotes(draft: Draft) -> list[str]:
    return list(dict.fromkeys(quote for proposal in draft.claims for quote in proposal.quotes))


def _cited(chart: Chart, draft: Draft) -> list[Finding]:
    return [finding for quote in _quotes(draft) for finding in chart.rows_in(quote)]


def _spoken_of(chart: Chart, draft: Draft) -> list[Finding]:
    said = [text for each in draft.claims for text in (each.text, each.reason)]
    text = "¶".join([*said, draft.remark, *filter(chart.is_prose, _quotes(draft))])
    mentions = chart.mentions(text)
    spoken_of = {each.term for each in mentions if not (each.denied and each.term.direction)}
    found: list[Finding] = []
    for term in spoken_of:
        keys = term.analytes.union(*(_RATIO_PARTS.get(key, ()) for key in term.analytes))
        found += [each for each in chart.of(keys) if term.direction in (None, each.direction)]
    found += [each for each in chart.findings if _term_of(each) in spoken_of]
    if worded := [each for each in chart.findings if each.result.basis == "word"]:
        # A record has terms, such as "acidosis", that are looser than those a list is held to.
        repeated = {key for term in terms_in(text) for key in term.analytes}
        repeated -= {key for each in mentions if each.denied for key in each.term.analytes}
        found += [each for each in worded if each.analyte in repeated]
    return found + _named_as_printed(chart, text)


def _term_of(finding: Finding) -> Term | None:
    """A row of no known analyte may be named by a term: "hypercalcemia (15 mg/dL; RI 9-12)"."""
    return None if finding.result.analyte else term_ending(finding.result.name)


def _named_as_printed(chart: Chart, text: str) -> list[Finding]:
    """Names such as "P" or "Protein" mean nothing in prose, until their value follows."""
    words = read_words(text)
    abnormal = [finding for finding in chart.findings if finding.abnormal]
    readings = Lexicon((finding.reading, finding) for finding in abnormal)
    return [match.meaning for match in readings.scan(words)]


def _objection(finding: Finding) -> Objection:
    said = finding.stated("markedly")
    said = f"T{said[1:]}" if finding.result.in_words else said
    return Objection(
        quote=finding.result.quote,
        severity="high",
        mechanism=f"{said}, and the list neither cites nor "
        "mentions it. Cite it under a diagnosis that explains it, or say that it is unexplained.",
    )

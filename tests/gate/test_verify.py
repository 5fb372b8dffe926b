import pytest

from ohmyvet.gate.merging import merge_lists
from ohmyvet.gate.verify import verify_draft
from ohmyvet.messages.answers import Draft, Edit, Proposal
from ohmyvet.messages.documents import Document
from ohmyvet.review.rewrite import apply_edits
from tests.gate.panels import FACT, MIGRATION, REVENUE, finder, objection, seat

RECORD = "K 7.1 HIGH\nNa 128 LOW\nBUN 53 HIGH"


def listed(*entries, remark=""):
    entries = [(entry,) if isinstance(entry, str) else entry for entry in entries]
    proposals = [Proposal(text=name, quotes=quotes) for name, *quotes in entries]
    return verify_draft(Draft(claims=proposals, remark=remark), finder(RECORD))


def names(differential):
    return [entry.text for entry in differential.claims]


def test_repeated_names_and_citations_are_joined_before_the_list_is_cut_to_five():
    result = listed(("Addison’s", "K 7.1", "k  7.1"), ("addison's", "Na 128"), " ", *"abcde")
    assert names(result) == ["Addison’s", *"abcd"]
    assert [cited.line for cited in result.claims[0].citations] == [1, 2]


def test_an_uncited_diagnosis_is_kept_with_the_quote_that_failed():
    result = listed(("Hypokalemia", "K 2.1 LOW"))
    assert (result.cited, result.claims[0].unresolved) == (0, ("K 2.1 LOW",))


def test_only_a_case_lets_a_critic_quote_the_sources():
    assert not seat(0, FACT).attacks[0].in_subject
    assert seat(0, FACT, may_quote_sources=False).discards[0].reason == "quote"


def test_a_warning_cites_the_record_even_where_the_list_repeats_the_row():
    assert seat(0, FACT, subject=finder(FACT)).attacks[0].citation.file == "plan.md"
    warned = seat(0, FACT, subject=finder(FACT), standing="warning")
    assert warned.attacks[0].citation.file == "facts.md"


def test_a_source_quote_is_shown_only_where_it_resolves():
    given = [objection(REVENUE, source_quote=quote) for quote in ("rose by 14%", "rose by 15%")]
    found, invented = seat(0, *given).attacks
    assert (found.source.file, invented.source) == ("facts.md", None)


@pytest.mark.parametrize(
    "mechanism",
    [
        "",
        " ... ",
        "N/A",
        "This might fail.",
        "This won't work",
        "It could be a problem",
        "The migration might fail",
        MIGRATION.upper(),
        f'The text says "{MIGRATION}", which is wrong',
    ],
)
def test_an_objection_with_no_mechanism_is_kept_as_a_discard(mechanism):
    report = seat(0, objection(MIGRATION, mechanism=mechanism))
    assert (report.attacks, report.discards[0].reason) == ((), "mechanism")


@pytest.mark.parametrize(
    "mechanism",
    ["No rollback.", "Data loss", "It has no backup", "Kein Rückweg", "数据会丢失", "It is 14"],
)
def test_a_short_real_mechanism_survives_in_any_language(mechanism):
    assert seat(0, objection(MIGRATION, mechanism=mechanism)).attacks


def test_denying_the_quote_is_not_restating_it():
    claim = "The plan has no backup."
    assert seat(
        0, objection(claim, mechanism="The plan has a backup"), subject=finder(claim)
    ).attacks


def test_merging_joins_synonyms_and_keeps_their_citations():
    lists = [
        listed("CKD", ("Addison's", "K 7.1")),
        listed("AKI", ("Hypoadrenocorticism", "Na 128")),
    ]
    merged = merge_lists(lists, lambda name: name.replace("Addison's", "hypoadrenocorticism"))
    assert names(merged) == ["Addison's", "CKD", "AKI"]
    assert [cited.line for cited in merged.claims[0].citations] == [1, 2]


def test_a_merged_list_has_five_at_most_and_one_writer_counts_once():
    merged = merge_lists([listed("a", "b1", "b2", "c"), listed(*"defg")], lambda name: name[0])
    assert names(merged) == ["a", "d", "b1", "e", "f"]


def test_the_reason_for_an_empty_list_is_kept_only_while_it_is_true():
    empty = listed(remark="No abnormal pattern.")
    assert merge_lists([empty, empty], str).remark == "No abnormal pattern."
    assert merge_lists([empty, listed("CKD")], str).remark == ""


def test_edits_change_their_passages_and_nothing_else():
    document = Document(name="a.md", text="Sales grew\n40% here.  Keep this.\n\nShip on Friday.\n")
    edits = [
        Edit(quote="ship on friday", replacement="Ship on Monday"),
        Edit(quote="Sales grew 40%", replacement="Sales grew 14%"),
        Edit(quote="40% here", replacement="4% there"),
        Edit(quote="Ship on Monday", replacement="Never ship"),
        Edit(quote="Keep this.", replacement="Keep this."),
    ]
    result = apply_edits(document, edits)
    assert result.text == "Sales grew 14% here.  Keep this.\n\nShip on Monday.\n"
    assert [each.reason for each in result.skipped] == ["overlap", "quote", "unchanged"]

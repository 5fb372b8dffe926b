import pytest
from hypothesis import given
from hypothesis import strategies as st

from ohmyvet.gate.decision import accepts_revision, decide, for_reviser
from ohmyvet.gate.funnel import all_items, funnel, surfaced
from ohmyvet.gate.verify import verify_draft
from ohmyvet.messages.answers import Draft, Proposal
from ohmyvet.messages.reviews import Move
from ohmyvet.messages.verdicts import Gate
from ohmyvet.review.judging.anchors import Text
from ohmyvet.review.judging.judge import judge
from ohmyvet.review.judging.rulings import target_of
from tests.gate.panels import (
    CUSTOMERS,
    FACT,
    MIGRATION,
    PLAN,
    REVENUE,
    SENTENCES,
    failed,
    finder,
    objection,
    seat,
)

GATE, STRICT, POOLED = Gate(), Gate(strict=True), Gate(policy="pooled")
UNTRUE = objection(REVENUE, "truth")


def review(*reports, gate=GATE, **settings):
    return decide(reports, gate, **{"has_sources": True, "is_review": True, **settings})


@pytest.mark.parametrize(
    ("scores", "verdict", "median"),
    [
        ((5, 5, 5), "pass", 5),
        ((0, 5, 9), "pass", 5),
        ((4, 4, 10), "block", 4),
        ((4, 5, None), "block", 4.5),
        ((9, None, None), "inconclusive", 9),
        ((1, 1, None, None), "inconclusive", 1),
        ((None, None, None), "inconclusive", None),
    ],
)
def test_the_median_decides_once_a_majority_has_answered(scores, verdict, median):
    reports = [failed(n) if s is None else seat(n, score=s) for n, s in enumerate(scores)]
    decision = review(*reports)
    assert (decision.verdict, decision.median) == (verdict, median)


def test_agreed_items_are_a_fix_list_and_block_only_when_strict():
    reports = [seat(number, *SENTENCES) for number in range(3)]
    decision = review(*reports)
    assert (decision.verdict, len(decision.agreed), len(surfaced(decision))) == ("pass", 5, 5)
    assert review(*reports, gate=STRICT).verdict == "block"


def test_one_truth_objection_blocks_whatever_the_scores_or_absences():
    decision = review(seat(0, UNTRUE, score=10), failed(1), failed(2))
    assert (decision.verdict, decision.reason) == ("block", "1 blocker stands.")


def test_truth_blocks_only_with_sources_on_the_reviewed_text_and_from_a_voter():
    assert review(seat(0, UNTRUE), has_sources=False).verdict == "pass"
    assert review(seat(0, objection(FACT, "truth"))).verdict == "pass"
    assert review(seat(0), seat(1, UNTRUE, standing="note")).verdict == "pass"


def test_a_proof_blocks_and_a_warning_is_only_passed_on():
    assert review(seat(0, FACT, standing="proof"), is_review=False).verdict == "block"
    warned = [seat(0, FACT, standing="warning")]
    decision = review(*warned, is_review=False)
    assert (decision.verdict, len(decision.warnings), all_items(decision)) == ("pass", 1, ())
    assert funnel(warned, decision).raised == 0


def test_free_checks_alone_never_pass_a_review():
    assert review(seat(0, standing="note")).verdict == "inconclusive"


def test_neither_repeats_nor_built_ins_nor_absences_make_a_majority():
    repeats = seat(0, REVENUE, REVENUE, "Revenue grew 40%")
    decision = review(repeats, failed(1), failed(2), seat(3, REVENUE, standing="note"))
    assert (decision.agreed, [item.seats for item in decision.notes]) == ((), [[0, 3]])


@pytest.mark.parametrize("bridge", [PLAN, "spring quarter. The migration"])
def test_a_quote_across_two_items_does_not_chain_them(bridge):
    decision = review(seat(0, REVENUE), seat(1, MIGRATION), seat(2, bridge))
    assert sorted(len(item.seats) for item in all_items(decision)) == [1, 2]
    assert not any({0, 1} <= set(item.seats) for item in all_items(decision))


def test_a_stray_shared_word_is_no_agreement():
    assert review(seat(0, f"{REVENUE} The"), seat(1, MIGRATION), seat(2)).agreed == ()


def test_a_built_in_note_does_not_part_critics_who_agree():
    note = seat(2, "grew 40%", standing="note")
    assert review(seat(0, REVENUE), seat(1, f"spring quarter. {MIGRATION}"), note).agreed


def test_an_id_outlives_moves_and_rewraps_but_not_an_edit():
    def blocker_id(text, name="plan.md"):
        attacked = seat(
            0, objection(text.rpartition("\n\n")[2], "truth"), subject=finder(text, name)
        )
        return review(attacked).blockers[0].id

    moved = blocker_id("New opening.\n\n" + REVENUE.replace(" in", "\nin"), "renamed.md")
    assert blocker_id(REVENUE) == moved != blocker_id(REVENUE.replace("40", "14"))


def after_dismissal(ruled, reports, gate):
    """Decide `reports`, once the first blocker among `ruled` has been ruled failed."""
    texts = Text(finder(PLAN)), Text(finder(FACT, "facts.md"))
    [item] = review(*ruled).blockers
    target = target_of([item.lead], [], *texts)
    said = {"item": item.id, "quote": item.lead.citation.quote, "target": target}
    move = Move(kind="ruling", ruling="failed", round=1, blocker=True, at=0, **said)
    return judge(reports, gate, *texts, [move]).decision


def test_a_cleared_item_blocks_under_no_policy_and_is_not_sent_to_the_reviser():
    reports = [seat(0, UNTRUE), seat(1, UNTRUE), seat(2)]
    cleared = {review(*reports).blockers[0].id}
    for gate in (GATE, STRICT, POOLED):
        decision = after_dismissal(reports, reports, gate)
        assert (decision.verdict, {note.id for note in decision.notes}) == ("pass", cleared)
        assert for_reviser(decision, gate) == ()


def test_a_ruling_holds_when_another_critic_adds_a_shorter_quote():
    shorter = objection("grew 40%", "truth")
    assert (
        after_dismissal([seat(0, UNTRUE)], [seat(0, UNTRUE), seat(1, shorter)], Gate()).verdict
        == "pass"
    )


def test_notes_reach_the_reviser_only_on_a_low_median_with_nothing_else():
    def sent(*reports):
        return [item.lead.citation.quote for item in for_reviser(review(*reports), GATE)]

    assert sent(seat(0, CUSTOMERS, score=2), seat(1, score=2)) == [CUSTOMERS]
    assert sent(seat(0, CUSTOMERS, MIGRATION, score=2), seat(1, MIGRATION, score=2)) == [MIGRATION]
    assert sent(seat(0, CUSTOMERS), seat(1)) == []


def test_pooled_sends_every_objection_and_ignores_scores():
    decision = review(seat(0, CUSTOMERS, score=10), failed(1), gate=POOLED)
    assert (decision.verdict, len(for_reviser(decision, POOLED))) == ("block", 1)
    assert review(seat(0, score=0), seat(1, score=0), gate=POOLED).verdict == "pass"
    assert review(seat(0), failed(1), gate=POOLED).verdict == "inconclusive"


def test_three_are_surfaced_by_veto_then_agreement_then_severity():
    grave = objection(SENTENCES[4], severity="high")
    untrue = objection(CUSTOMERS, "truth", severity="low")
    decision = review(seat(0, REVENUE, MIGRATION, grave), seat(1, MIGRATION), seat(2, untrue))
    quotes = [item.lead.citation.quote for item in surfaced(decision)]
    assert quotes == [CUSTOMERS, MIGRATION, SENTENCES[4]]


@pytest.mark.parametrize(
    ("draft", "revision", "accepted"),
    [
        ("cc", "c", True),
        ("cu", "cuc", True),
        ("cc", "ccu", False),
        ("u", "", False),
        ("", "u", True),
    ],
)
def test_a_revision_may_not_be_cited_worse_or_emptied(draft, revision, accepted):
    def listed(marks):
        proposals = [
            Proposal(text=f"d{n}", quotes=[REVENUE] * (mark == "c")) for n, mark in enumerate(marks)
        ]
        return verify_draft(Draft(claims=proposals), finder(PLAN))

    assert accepts_revision(listed(draft), listed(revision), GATE) is accepted
    assert accepts_revision(listed(draft), listed(revision), POOLED)


WORDS = PLAN.split()
quotes = st.builds(
    lambda first, length: " ".join(WORDS[first : first + length]),
    st.integers(0, len(WORDS)),
    st.integers(1, 14),
)
objections = st.builds(
    objection,
    quotes,
    st.sampled_from(["quality", "quality", "truth"]),
    severity=st.sampled_from(["low", "high"]),
    mechanism=st.sampled_from(["Nothing supports it", "No owner is named", "This might fail"]),
)
critics = st.tuples(
    st.lists(objections, max_size=5),
    st.integers(0, 10),
    st.sampled_from(["vote", "vote", "vote", "note", "proof"]),
)
panels = st.lists(critics, min_size=1, max_size=5)


def seated(panel):
    return [
        seat(number, *raised, score=score, standing=standing)
        for number, (raised, score, standing) in enumerate(panel)
    ]


@given(panels, st.data(), st.sampled_from([GATE, STRICT, POOLED]))
def test_the_order_of_critics_and_objections_changes_nothing(panel, data, gate):
    def outcome(order):
        decision = review(*seated(order), gate=gate)
        lists = (decision.blockers, decision.agreed, decision.notes)
        shown = [[(i.id, i.lead.mechanism, len(i.seats)) for i in each] for each in lists]
        return decision.verdict, decision.reason, shown

    shuffled = [(raised[::-1], *rest) for raised, *rest in data.draw(st.permutations(panel))]
    assert outcome(shuffled) == outcome(panel)


@given(panels)
def test_the_funnel_accounts_for_every_objection(panel):
    reports = seated(panel)
    counts = funnel(reports, review(*reports))
    assert counts.raised == sum(len(raised) for raised, *_ in panel)
    assert counts.raised == counts.discarded + counts.filtered + counts.merged + counts.survivors


@given(panels)
def test_each_item_has_its_own_id_and_text_that_all_its_quotes_share(panel):
    found = all_items(review(*seated(panel)))
    assert len({item.id for item in found}) == len(found)
    for item in found:
        cited = [attack.citation for attack in item.attacks]
        assert max(each.start for each in cited) < min(each.end for each in cited)

from hypothesis import given
from hypothesis import strategies as st

from ohmyvet.board.charts import spend_chart, timeline
from ohmyvet.board.diffs import document_diffs, hunks
from ohmyvet.board.marking import Mark, marked_lines
from ohmyvet.messages.calls import CallKey, CallUse
from ohmyvet.messages.documents import Citation, Document

TEXTS = st.text("ab \n", max_size=40)


def call(started_at, seconds):
    key = CallKey(sample=0, case="c", role="critic", seat=0, round=1, repair=0, digest="")
    return CallUse(key=key, agent="a", started_at=started_at, seconds=seconds)


def side(hunk, without):
    return "".join(text for kind, text in hunk.pieces if kind != without)


@given(TEXTS, st.lists(st.tuples(st.integers(0, 40), st.integers(1, 20)), max_size=4))
def test_marks_cover_exactly_their_passages_and_lose_no_text(text, spans):
    def mark(start, length):
        end = start + length
        line, last = (text.count("\n", 0, at) + 1 for at in (start, end - 1))
        place = Citation(file="a", line=line, last_line=last, start=start, end=end, quote="")
        return Mark(place, "note")

    lines = marked_lines(Document(name="a", text=text), [mark(*span) for span in spans])
    shown = [(letter, bool(it)) for line in lines for part, it in line.pieces for letter in part]
    assert shown == [
        (letter, any(start <= at < start + length for start, length in spans))
        for at, letter in enumerate(text)
        if letter != "\n"
    ]


@given(TEXTS, TEXTS)
def test_a_diff_turns_the_new_text_back_into_the_old(before, after):
    lines = after.splitlines(keepends=True)
    text = after
    for hunk in reversed(hunks(before, after)):
        start, new = len("".join(lines[: hunk.line - 1])), side(hunk, "removed")
        assert text.startswith(new, start)
        text = text[:start] + side(hunk, "added") + text[start + len(new) :]
    assert text == before


def test_a_small_edit_to_a_vast_document_is_a_small_diff():
    filler = "the same line\n" * 50_000
    [hunk] = hunks(f"{filler}old word\n{filler}", f"{filler}new word\n{filler}")
    assert hunk.line == 50_000
    assert [it for it in hunk.pieces if it[0] != "same"] == [("removed", "old"), ("added", "new")]


def test_edits_at_both_ends_of_a_long_document_are_two_small_diffs():
    filler = "".join(f"line {number}\n" for number in range(20_000))
    first, last = hunks(f"old\n{filler}old\n", f"new\n{filler}new\n")
    assert (first.line, side(first, "removed")) == (1, "new\nline 0\n")
    assert (last.line, side(last, "removed")) == (20_001, "line 19999\nnew\n")


def test_a_renamed_file_is_compared_with_its_old_self():
    kept = Document(name="kept", text="same")
    before, after = Document(name="v1", text="one two"), Document(name="v2", text="one three")
    [(name, [hunk])] = document_diffs([before, kept], [kept, after])
    assert (name, hunk.pieces[0]) == ("v2", ("same", "one "))


def test_a_timeline_keeps_overlaps_and_closes_long_pauses():
    drawn = timeline([call(100, 2), call(90_000, 2), call(90_001, 5), call(None, 0)])
    assert [(bar.left, bar.width) for bar in drawn.bars[:3]] == [(0, 25), (25, 25), (37.5, 62.5)]
    assert (drawn.seconds, drawn.shortened) == (8, True)


def test_spend_is_cumulative_over_resumes_under_a_round_top():
    chart = spend_chart([[(1, 100), (2, 200)], [(2, 60)]])
    assert [amount for _, amount in chart.ticks] == [0, 100, 200, 300, 400]
    assert (chart.points[0], chart.points[-1], chart.resumes) == ((0, 100), (100, 10), [50])
    assert spend_chart([[(1, 0)]]) is None

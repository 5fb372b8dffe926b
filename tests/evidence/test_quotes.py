import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ohmyvet.evidence.quotes import Finder, essence, points_somewhere
from ohmyvet.messages.documents import Document, Section


def find(text, quote, name="notes.txt"):
    return Finder([Document(name=name, text=text)]).find(quote)


@pytest.mark.parametrize(
    ("passage", "quote"),
    [
        ("T4 \t    5.2", "T4 5.2"),
        ("K 7.1", "k 7.1"),
        ("7.1 mmol/L", "7.1mmol/L"),
        ("ALT 6 – 102", "ALT 6-102"),
        ("the plan\n   is sound", "the plan is sound"),
        ("the plan is sound", "the plan\r\nis sound"),
        ("the plan\n> is sound", "the plan is sound"),
        ("the plan\n> is sound", "the plan > is sound"),
        ("the plan\n> > is sound", "the plan is sound"),
        ("a well-\nknown fault", "a well-known fault"),
        ("an inter-\nnational body", "an international body"),
        ("it’s “quite” safe", 'it\'s "quite" safe'),
        ("safe—or so we hope", "safe -- or so we hope"),
        ("BE −5 mmol", "BE -5 mmol"),
        ("SDMA ≤ 14", "SDMA <=14"),
        ("88 µmol/L", "88 μmol/L"),
        ("ﬁnal eﬀort", "final effort"),
        ("hyper\u00adthy\u200broid cat", "hyperthyroid cat"),
        ("Hemati\u0301es 6,62", "HEMATÍES 6,62"),
        ("große Straße", "GROSSE STRASSE"),
        ("ＡＬＴ　２５６", "ALT 256"),
        ("30 kg/m²", "30 kg/m2"),
        ("the plan is sound", "“the plan is sound”"),
        ("the plan is sound", '"...the plan is sound…"'),
        ("the plan is sound", "[...] the plan is sound."),
        ("gives *real* safety to `open` calls", "gives real safety to open calls"),
        ("K | 7.1 | 3.5-5.5", "K 7.1 3.5-5.5"),
        ("血钾明显\n升高", "血钾明显升高"),
        ("रक्त शर्करा", "रक्त शर्करा"),
    ],
)
def test_what_copying_changes_is_forgiven(passage, quote):
    cited = find(f"Œuvre ﬂow\nBefore: {passage} (after)", quote)
    assert (cited.quote, cited.line, cited.last_line) == (passage, 2, 2 + passage.count("\n"))


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("K 7.1 HIGH", "K 7.2 HIGH"),
        ("K 7.1 HIGH", "K 71 HIGH"),
        ("K 7.1 HIGH", "K 7,1 HIGH"),
        ("K 17.1 mmol", "7.1 mmol"),
        ("K 7.15", "K 7.1"),
        ("K 7.15", "K 7."),
        ("give 0.5 mg", "5 mg"),
        ("give .5 mg", "5 mg"),
        ("give 5 mg", ".5 mg"),
        ("1,200 users", "200 users"),
        ("1\u202f200 users", "200 users"),
        ("1'200 users", "200 users"),
        ("users: 1,200", "users: 1"),
        ("counts 1 200", "counts 1200"),
        ("counts 1, 200", "counts 1,200"),
        ("give 1/2 tablet", "2 tablet"),
        ("give 1½ tablets", "give 1"),
        ("it costs $5M", "it costs $5"),
        ("lost -$5 million", "$5 million"),
        ("WBC 10³ cells", "WBC 103 cells"),
        ("WBC 10³ cells", "WBC 10"),
        ("p is 1e-5", "p is 1"),
        ("protein 3+", "protein 3"),
        ("urine protein +++", "urine protein +"),
        ("BE -5 mmol", "BE 5 mmol"),
        ("BE -5 mmol", "5 mmol"),
        ("BE 5 mmol", "BE -5 mmol"),
        ("ALT 6-102 IU", "-102 IU"),
        ("SDMA <15 ug", "SDMA >15 ug"),
        ("SDMA <15 ug", "SDMA 15 ug"),
        ("SDMA < 15 ug", "15 ug"),
        ("SDMA ≤15 ug", "SDMA <15 ug"),
        ("left ≠ right", "left = right"),
        ("lipase was\n> 1000 U/L", "lipase was 1000 U/L"),
        ("lipase was 1000 U/L", "lipase was\n> 1000 U/L"),
        ("total 2*3 units", "total 2 3 units"),
        ("an irregular rhythm", "regular rhythm"),
        ("a non-regenerative anemia", "regenerative anemia"),
        ("a non-\nregenerative anemia", "regenerative anemia"),
        ("the diet is sugar-free", "the diet is sugar"),
        ("the kidney can’t cope", "the kidney can"),
        ("vitamin B12 is low", "vitamin B"),
        ("it is now here", "it is nowhere"),
        ("un café noir", "un cafe noir"),
        ("the plan is not sound", "the plan is ... sound"),
        ("体重为二十五公斤", "体重为二十"),
        ("血钾为-5毫摩尔", "5毫摩尔"),
    ],
)
def test_a_change_of_meaning_is_never_forgiven(text, quote):
    assert find(text, quote) is None


@pytest.mark.parametrize(
    "quote", ["HIGH", "the", "of the", "7.1", "T4", "升高", "", " … ", "--- ---"]
)
def test_a_quote_too_short_points_nowhere(quote):
    assert find(f"x {quote} y", quote) is None


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("K 7.1mmol/L", "K 7.1"),
        ("it failed—the plan is sound", "the plan is sound"),
        ("<td>5 dogs</td>", "5 dogs"),
        ("before -> 5 dogs", "5 dogs"),
        ("> the dose is\n> 5 mg daily", "the dose is 5 mg daily"),
        ("检查显示血钾升高至7.1毫摩尔。", "血钾升高"),
    ],
)
def test_harmless_neighbours_do_not_hide_a_quote(text, quote):
    assert find(text, quote)


TABLE = 'name,value,low,high\nK,7.1,3.5,5.5\nALT,"1,200",10,100\nBands,1,300,"see a, b"'


@pytest.mark.parametrize(
    ("table", "quote", "line"),
    [
        (TABLE, "K 7.1 3.5 5.5", 2),
        (TABLE, "K,7.1", 2),
        (TABLE, "K, 7.1, 3.5", 2),
        (TABLE, "K,7.1,3.5", 2),
        (TABLE, "ALT 1,200 10", 3),
        (TABLE, "Bands 1 300 see a, b", 4),
        (TABLE, "ALT 1 200", None),
        (TABLE, "ALT,1", None),
        (TABLE, "Bands 1,300", None),
        ("Name;Wert\nKalium;7,1;3,5", "Kalium 7,1 3,5", 2),
        ("Name;Wert\nKalium;7,1;3,5", "Kalium 7", None),
    ],
)
def test_cell_separators_may_be_copied_as_spaces_but_numbers_stay_whole(table, quote, line):
    cited = find(table, quote, "labs.csv")
    assert (cited and cited.line) == line


def test_the_first_valid_occurrence_wins_and_names_its_page():
    pages = (Section(first_line=1, page=1), Section(first_line=3, page=2))
    first = Document(name="a.pdf", text="K 7.15\nK 7.1/2\nK 7.1\nK 7.1", sections=pages)
    cited = Finder([first, Document(name="b.txt", text="K 7.1")]).find("K 7.1")
    assert (cited.file, cited.line, cited.page) == ("a.pdf", 3, 2)


def test_a_quote_deep_in_a_long_document_has_its_exact_place():
    text = "\n".join(f"ﬁle {number} is kept" for number in range(1, 3001))
    cited = find(text, "file 2999 is kept")
    assert (cited.line, cited.quote) == (2999, "ﬁle 2999 is kept")


def test_a_passage_keeps_its_essence_until_its_words_change():
    assert essence("“The dose\n> is <5 mg.”") == essence("the dose is < 5 mg")
    assert essence("the dose is <5 mg") != essence("the dose is >5 mg")


words = st.one_of(
    st.text("abcXYZéßﬁµЖ", min_size=1, max_size=8),
    st.from_regex(r"-?[1-9][0-9]{0,2}(\.[0-9]{1,2})?%?", fullmatch=True),
    st.sampled_from(
        ["(mg/dL)", "it’s", "“so”", "well-known,", "end.", "血钾", "10³", "<15", "1,200"]
    ),
)
gaps = st.sampled_from([" ", "  ", "\n", "\t", " \n   ", "\n\n"])


@st.composite
def slices(draw):
    """A text, and some consecutive words of it with other white space between them."""
    every = draw(st.lists(words, min_size=4, max_size=20))
    first = draw(st.integers(0, len(every) - 3))
    chosen = every[first : draw(st.integers(first + 3, len(every)))]
    return tuple("".join(word + draw(gaps) for word in part) for part in (every, chosen))


@given(slices())
def test_any_real_slice_is_found_however_it_is_wrapped(pair):
    text, quote = pair
    assume(points_somewhere(quote))
    assert essence(find(text, quote).quote) == essence(quote)


@given(slices(), st.data())
def test_a_changed_digit_is_never_found(pair, data):
    text, quote = (each.replace("7", "3") for each in pair)
    digits = [at for at, character in enumerate(quote) if character in "0123456789"]
    assume(digits)
    at = data.draw(st.sampled_from(digits))
    assert find(text, quote[:at] + "7" + quote[at + 1 :]) is None


any_text = st.text() | st.text('ab1 .,;-\n>|*`"…½³ﬁİ\u00ad\u0301血', max_size=60)


@given(any_text, st.integers(0, 20), any_text, st.sampled_from(["a.md", "a.csv"]))
def test_any_text_gives_nothing_or_a_true_citation(text, start, other, name):
    for quote in (text, text[start:], other):
        if cited := find(text, quote, name):
            assert cited.quote == text[cited.start : cited.end] != ""
            assert cited.line == text[: cited.start].count("\n") + 1

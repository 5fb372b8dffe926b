"""Each cheap test that spares the reader work gives what the work would have."""

import random
import re

from ohmyvet.vet.knowledge import analytes as names
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.wording import may_speak_of_a_test, wording
from ohmyvet.vet.knowledge.words import read_words
from ohmyvet.vet.reading.grammar.tokens import tokenize
from ohmyvet.vet.reading.text.plain_rows import plain_row

SPELLINGS = [name for analyte in names.analytes().values() for name in analyte.spellings]


def test_a_plain_row_holds_a_word_so_it_never_completes_the_row_above():
    readings = (" 2 1-3", "    12.5  mg/dL  7 - 27  HIGH", " 45 37-55 % L")
    lines = [name + reading for name in SPELLINGS for reading in readings]
    plain = list(filter(plain_row, lines))
    assert len(plain) > len(SPELLINGS)
    assert [line for line in plain if all(it.kind != "word" for it in tokenize(line))] == []


def test_no_text_with_a_name_or_a_term_is_passed_over():
    draw = random.Random(0)
    phrases = [" ".join(words) for words, _ in wording().items()]
    for phrase in phrases:
        text = draw.choice([" ", ", ", "-", "\n"]).join(["Her", phrase, "today"])
        text = draw.choice([str.lower, str.upper, str.title])(text)
        if any(match.meaning.analytes for match in wording().scan(read_words(text))):
            assert may_speak_of_a_test(text), text
    assert not may_speak_of_a_test("She has vomited for three days.")


def test_a_name_with_no_indexed_word_matches_no_spelling():
    assert all(words for urine in (False, True) for words in names._index(urine=urine))


def test_a_lazy_pattern_is_compiled_only_when_it_is_used():
    assert lazy_pattern("(").pattern == "("
    assert lazy_pattern("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]

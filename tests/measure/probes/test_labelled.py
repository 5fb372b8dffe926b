"""The document gate on labelled data."""

import csv
import io
import json

import pytest

from ohmyvet.errors import OhMyVetError
from ohmyvet.evidence.data_files import read_records
from ohmyvet.measure.probes.accuracy import accuracy
from ohmyvet.measure.probes.labelled_rows import Columns, draw, labelled_rows
from ohmyvet.messages.probes import RowLabel
from tests.loopback import error, out_of_credit
from tests.measure.probes.critics import objecting

CLAIMS = [("enrolled 40 dogs", 0), ("enrolled 55 dogs", 1), ("enrolled only cats", 1)]
ROWS = [
    {
        "text": f'Trial {name}, the "pilot",\n{claim} in Liège.',
        "source": f"Trial {name} enrolled 40 dogs.",
        "label": label,
    }
    for name in "ABCD"
    for claim, label in CLAIMS
]


def table(rows, delimiter=","):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def read(tmp_path, name, content, **columns):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return labelled_rows(read_records(path), Columns(**{"bad": ["1"], **columns}))


def sees_cats(request):
    quotes = ["enrolled only cats"] if "cats" in request.files["review/text.txt"] else []
    return objecting(quotes, score=8, kind="truth")


def measure(project, *arguments, rows=ROWS):
    project.write("rows.json", json.dumps(rows))
    return project("probe", "--labelled", "rows.json", "--bad", 1, "--json", *arguments)


def test_a_near_miss_flags_its_row(project):
    misquote = ["Trial A, the pilot, enrolled cats in Liège."]
    project.server.script = lambda request: objecting(
        misquote * ("cats" in request.files["review/text.txt"]), score=8, kind="truth"
    )
    report = measure(project, "--budget", 1, rows=[ROWS[0], ROWS[2]]).json
    assert (report["unjudged"], report["gate"]["bad_flagged"]) == (0, 1)


def judged(group, bad, flagged):
    label = RowLabel(case="", bad=bad, group=group, malformed=False, unsourced_figure=False)
    return label, flagged


SAVED = {
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}, indent=2),
    "lines.jsonl": "\r\n".join(map(json.dumps, ROWS)) + "\r\n\r\n",
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "floats.json": json.dumps([{**row, "label": float(row["label"])} for row in ROWS]),
    "listed.json": json.dumps([{**row, "source": [row["source"]]} for row in ROWS]),
    "excel.csv": table(ROWS).encode("utf-8-sig") + b",,\r\n,,\r\n",
    "european.csv": table(ROWS, ";").encode("cp1252"),
    "unicode.txt": table(ROWS, "\t").encode("utf-16"),
    "titled.csv": f"Pilot trials,,\n\n{table(ROWS)}",
    "hinted.csv": f"sep=;\r\n{table(ROWS, ';')}",
    "headings.csv": table(ROWS).replace("text,source,label", "Text, Source, LABEL"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_same_rows(tmp_path, name):
    rows = read(tmp_path, name, SAVED[name])
    assert [(it.text, it.source, it.bad) for it in rows] == [tuple(it.values()) for it in ROWS]


@pytest.mark.parametrize(
    ("name", "content", "columns", "said"),
    [
        ("a.csv", table(ROWS), {"text": "claim"}, '--text one of "text", "source", "label"'),
        ("a.csv", table(ROWS), {"bad": []}, r"--bad. The labels are: 1 \(8\), 0 \(4\)"),
        ("a.csv", table(ROWS), {"bad": ["yes"]}, 'No row has the label "yes"'),
        ("a.csv", table(ROWS), {"bad": ["0", "1"]}, "Every row is bad"),
        ("a.csv", "text,label\na,1\nb,0\nc,NA\n", {}, "One label must be left"),
        ("a.csv", "text,label\none, two,1\n", {}, "line 2 has 3 cells"),
        ("a.csv", "Title\n\ntext,label\none, two,1\n", {}, "line 4 has 3 cells"),
        ("a.csv", 'text,label\n"open,1\nb,0\n', {}, "quotes do not pair up"),
        ("a.csv", "text,text,label\na,b,1\n", {}, "two columns have one name"),
        ("a.csv", "text,label\n,1\n", {}, "No row has all of"),
        ("a.csv", "", {}, "no rows"),
        ("a.json", "[]", {}, "no rows"),
        ("a.json", "[1, 2]", {}, "row 1 is no JSON object"),
        ("a.json", '[\n{"text": "a"},\n]', {}, "line [23] is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text"\n', {}, "line 2 is not valid JSON"),
        ("a.json", '[{"text": {"a": 1}, "label": 1}]', {}, "nested"),
        ("a.xlsx", "PK", {}, "JSON, JSON Lines or CSV"),
    ],
)
def test_a_file_that_cannot_be_used_is_explained(tmp_path, name, content, columns, said):
    with pytest.raises(OhMyVetError, match=said):
        read(tmp_path, name, content, **columns)


def test_a_sample_is_balanced_seeded_and_the_start_of_a_larger_one(tmp_path):
    rows = read(tmp_path, "a.csv", table(ROWS))
    assert [row.bad for row in draw(rows, 0, 4)] == [True, False, True, False]
    assert draw(rows, 0, 4) == draw(rows, 0, 8)[:4] != draw(rows, 1, 4)
    with pytest.raises(OhMyVetError, match="from 2 to 8"):
        draw(rows, 0, 9)


def test_rows_of_one_document_count_for_less_than_rows_of_many():
    outcomes = [
        (group, bad, bad == (group < 7)) for group in range(10) for bad in [True, False] * 20
    ]
    together = accuracy([judged(*it) for it in outcomes], seed=0)
    apart = accuracy([judged(row, *it[1:]) for row, it in enumerate(outcomes)], seed=0)
    assert together.balanced_accuracy == apart.balanced_accuracy == pytest.approx(0.7)
    # The quantiles of a binomial of ten documents, and the normal approximation for 400 rows.
    assert together.interval == pytest.approx((0.4, 0.95), abs=0.051)
    assert apart.interval == pytest.approx((0.655, 0.745), abs=0.005)


def test_a_few_perfect_rows_are_no_certainty():
    perfect = accuracy([judged(row, row < 3, row < 3) for row in range(6)], seed=0)
    assert perfect.balanced_accuracy == 1
    assert perfect.interval == pytest.approx((0.025 ** (1 / 3), 1))


def test_the_gate_and_the_free_checks_are_measured_apart(project):
    project.server.script = sees_cats
    ran = measure(project, "--budget", 5, rows=[*ROWS, {"text": " ", "source": "", "label": None}])
    gate, free = ran.json["gate"], ran.json["free_checks"]
    assert (ran.status, ran.json["rows"], ran.json["blank_rows"]) == (0, 12, 1)
    for measured in (gate, free):
        assert (measured["bad_flagged"], measured["good_passed"]) == (4, 4)
        assert (measured["balanced_accuracy"], measured["groups"]) == (0.75, 4)
    assert {tuple(it.files) for it in project.server.requests} == {
        ("review/text.txt", "sources/source.txt")
    }


def test_a_text_that_fails_a_structural_check_is_blocked_unsent(project):
    rows = [{"text": "The dose is TODO for now.", "label": 1}, {"text": "All is well.", "label": 0}]
    report = measure(project, "--budget", 5, rows=rows).json
    assert (report["gate"]["balanced_accuracy"], len(project.server.requests)) == (1, 3)


def test_with_no_model_only_the_free_checks_are_measured(project):
    ran = measure(project, "--profile", "offline")
    assert (ran.status, ran.json["gate"], ran.json["free_checks"]["bad_flagged"]) == (0, None, 4)
    assert "The gate was not measured" in ran.err


def test_a_row_without_a_verdict_is_neither_right_nor_wrong(project):
    project.server.script = lambda it: error(400) if "Trial A" in it.user else sees_cats(it)
    ran = measure(project, "--budget", 5)
    assert (ran.status, ran.json["unjudged"], ran.json["gate"]["bad"]) == (4, 3, 6)


def test_a_halted_run_resumes_and_replays(project):
    project.server.script = lambda it: out_of_credit() if it.number >= 10 else sees_cats(it)
    halted = measure(project, "--budget", 5, "--record", "tapes", "--concurrency", 1)
    assert (halted.status, halted.json["unjudged"] > 0) == (3, True)
    project.server.script = sees_cats
    finished = project("resume", "--budget", 5, "--json")
    assert (finished.status, finished.json["gate"]["balanced_accuracy"]) == (0, 0.75)
    assert measure(project, "--replay", "tapes").json["gate"] == finished.json["gate"]

"""The differential as the engine sees it: the user's ranges, the hint and the assessment."""

import weakref

from ohmyvet.messages.documents import Document
from ohmyvet.messages.verdicts import Answer, Claim
from ohmyvet.vet.reading import record
from ohmyvet.vet.task import DifferentialTask
from tests.vet.charts import listed

RANGES = "species,analyte,unit,low,high\ndog,potassium,mmol/L,3.8,5.5\ndog,sodium,mmol/L,142,154\n"
ILL = "Species: Canine\nSodium 131 mmol/L\nPotassium 6.6 mmol/L\n"
WELL = "Species: Canine\nSodium 148 mmol/L\nPotassium 4.4 mmol/L\n"


def case(text):
    return (Document(name="report.txt", text=text),)


def with_ranges(folder):
    (folder / "ranges.csv").write_text(RANGES)
    return DifferentialTask.with_ranges(folder / "ranges.csv")


def test_a_run_keeps_its_ranges_and_one_without_them_keeps_nothing(tmp_path):
    task = with_ranges(tmp_path)
    assert len(task.ranges) == 2
    assert DifferentialTask.from_options(task.options()).ranges == task.ranges
    assert DifferentialTask.with_ranges(None).options() == {}


def test_the_ranges_reach_the_writer_the_checks_the_hint_and_the_assessment(tmp_path):
    ours, theirs = DifferentialTask(), with_ranges(tmp_path)
    assert "typical" not in theirs.write_by_code(case(ILL)).claims[0].reason
    assert "Potassium 6.6" in theirs.hint(theirs.prompts(), case(ILL))
    assert ours.hint(ours.prompts(), case(ILL)) == ""
    for task, objections, state in ((ours, 0, "cannot_assess"), (theirs, 2, "normal")):
        critique = task.checks["builtin:ranges"].run([listed()], case(ILL))
        assert len(critique.objections) == objections
        assert task.assess(case(WELL), Answer()).state == state


def test_a_record_is_read_once_while_its_case_is_in_flight(monkeypatch):
    reads, read = [], record.read_record
    monkeypatch.setattr(record, "read_record", lambda *given: reads.append(1) or read(*given))
    task = DifferentialTask()
    cases = [case(f"Potassium 7.{number} mmol/L 3.8-5.5") for number in range(300)]
    assert (
        task.assess(cases[0], Answer(claims=(Claim(text="x", reason="", citations=()),))).state
        == "findings"
    )
    assert not reads
    prompts = task.prompts()
    assert all(task.hint(prompts, sources) for sources in cases * 2)
    assert len(reads) == len(cases)
    kept = weakref.ref(task.record(cases[0]))
    del cases
    assert kept() is None


def test_cases_that_share_their_first_page_are_told_apart():
    task, cover = DifferentialTask(), Document(name="cover.txt", text="Species: Canine")
    ill, well = (task.record((cover, *case(text))) for text in (ILL, WELL))
    assert [it.results[0].value for it in (ill, well)] == [131, 148]

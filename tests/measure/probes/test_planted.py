"""Each shipped defect is still there, and the generator plants in any case."""

import difflib

import pytest

from ohmyvet.config.loading import shipped
from ohmyvet.evidence.listing import listing, one_line
from ohmyvet.evidence.quotes import Finder
from ohmyvet.gate.verify import verify_draft
from ohmyvet.runs.discovery import discover
from ohmyvet.runs.intake import read_case
from ohmyvet.vet.planting.code_defects import is_caught
from ohmyvet.vet.planting.plant import plant
from ohmyvet.vet.planting.planted_files import read_planting, write_planting
from ohmyvet.vet.reading.record import read_record
from ohmyvet.vet.task import LAYOUT
from tests.measure.probes.critics import FOR_CRITICS, SHIPPED

BY_CODE = [defect for defect in SHIPPED.defects if defect.catcher != "critic"]


def graded(pattern):
    folders = sorted(shipped("cases", "graded").glob(pattern))
    return [read_case(files) for files in discover(folders, print)]


def verified(case):
    return verify_draft(case.draft, Finder(case.sources))


def as_critics_see_it(case):
    documents = (*case.sources, listing(verified(case), LAYOUT))
    return [one_line(line) for document in documents for line in document.lines]


def result(kind, analyte):
    record = read_record(SHIPPED.cases[FOR_CRITICS[kind].case].sources)
    return next(row for row in record.results if row.analyte == analyte)


def assert_is_there(defect, planting):
    clean, broken = (planting.cases[name] for name in (defect.clean_case, defect.case))
    before, after = (" ".join(as_critics_see_it(case)) for case in (clean, broken))
    assert all(one_line(change.clean) in before for change in defect.changes), defect
    assert all(one_line(change.broken) in after for change in defect.changes), defect
    assert any(one_line(change.broken) not in before for change in defect.changes), defect
    assert [len(it.unresolved) for it in verified(broken).claims].count(0) == [
        len(it.unresolved) for it in verified(clean).claims
    ].count(0), defect


def test_twelve_of_the_twenty_are_for_critics_and_take_sixteen_panels():
    assert (len(SHIPPED.defects), len(FOR_CRITICS), len(SHIPPED.for_critics)) == (20, 12, 16)


def test_each_broken_copy_follows_its_clean_one():
    order = [case.id for case in SHIPPED.for_critics]
    for defect in FOR_CRITICS.values():
        assert 0 < order.index(defect.case) - order.index(defect.clean_case) <= 3


@pytest.mark.parametrize("kind", FOR_CRITICS)
def test_a_critics_defect_is_in_the_broken_copy_alone(kind):
    assert_is_there(FOR_CRITICS[kind], SHIPPED)


@pytest.mark.parametrize("kind", sorted(FOR_CRITICS.keys() - {"wrong-order"}))
def test_nothing_but_the_defect_differs(kind):
    defect = FOR_CRITICS[kind]
    before, after = (
        as_critics_see_it(SHIPPED.cases[it]) for it in (defect.clean_case, defect.case)
    )
    added = [line for line in difflib.ndiff(before, after) if line.startswith("+")]
    assert added
    assert all(one_line(defect.changes[0].broken) in line for line in added)


def test_the_planted_results_read_as_described():
    tripled, bands = result("tripled-value", "alt"), result("band-neutrophils", "bands")
    assert tripled.value == 3 * tripled.high
    assert (bands.value, bands.low, bands.high) == (900, 0, 300)
    assert result("wrong-unit", "t4").unit == "nmol/L"
    assert result("contradicted-diagnosis", "t4").status == "high"
    assert result("reversed-finding", "reticulocytes").status == "high"
    conflicted = read_record(SHIPPED.cases[FOR_CRITICS["species-conflict"].case].sources)
    assert {each.species for each in conflicted.statements} == {"dog", "cat"}


@pytest.mark.parametrize("defect", BY_CODE, ids=lambda defect: defect.kind)
def test_code_catches_its_defect_and_not_the_clean_copy(defect):
    clean, broken = SHIPPED.cases[defect.clean_case], SHIPPED.cases[defect.case]
    assert is_caught(defect, broken, clean)
    assert not is_caught(defect, clean, clean)


def test_a_seed_gives_one_planting_and_another_seed_another():
    cases = graded("0[1-4]*")
    assert plant(cases, 7, 20) == plant(cases, 7, 20) != plant(cases, 8, 20)


def test_defects_are_planted_in_every_format_and_layout():
    planting = plant(graded("[0-9]*"), seed=1, count=100)
    assert len(planting.defects) == 100
    assert len({defect.kind for defect in planting.defects}) == 20
    for defect in planting.defects:
        if defect.catcher == "critic":
            assert_is_there(defect, planting)


def test_a_case_runs_out_of_defects_and_repeats_none():
    planting = plant(graded("01*"), seed=0, count=2000)
    copies = {(case.sources, case.draft) for case in planting.cases.values()}
    assert 20 < len(planting.defects) == len(copies) - 1 < 2000


def test_a_planting_is_read_back_as_written(tmp_path):
    planting = plant(graded("0[5-6]*"), seed=3, count=10)
    write_planting(planting, tmp_path)
    assert read_planting(tmp_path) == planting


@pytest.mark.parametrize("inside", ["", "01-dog.clean", "01-dog.clean/report.txt", ".."])
def test_run_refuses_planted_cases(project, inside):
    ran = project("run", shipped("cases", "planted") / inside, "--budget", 1)
    assert (ran.status, project.server.requests) == (2, [])
    assert "ohmyvet probe" in ran.err

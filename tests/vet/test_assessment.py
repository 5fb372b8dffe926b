from dataclasses import replace

import pytest

from ohmyvet.vet.findings.assessment import assess_empty_list
from ohmyvet.vet.reading.lab_result import Unread
from ohmyvet.vet.writer.patterns import write
from tests.vet.charts import record, record_of

DOG = "Species: Canine\n"
NORMAL = record()
HIGH_ALT = next(each for each in record(ALT=900).results if each.analyte == "alt")


@pytest.mark.parametrize(
    "history",
    [
        "",
        "History: Annual wellness visit. No vomiting, diarrhea or cough.",
        "A 9-year-old Labrador, presented for a routine check. On heartworm and flea prevention.",
        "Exam: Bright and alert, with pink gums. Lymph nodes are not enlarged. Body mass 20 kg.",
        "Vaccinated against distemper and leptospirosis. Indoor only.",
        "Riverside Animal Hospital\nPatient: Bella    Breed: Border Collie\nOwner: J. Whitaker",
        "S: Doing well, no C/S/V/D. O: BAR, MM pink, CRT <2 s, T 101.2 F, HR 96, RR 24, BCS 5/9.",
        "Blood test 14/03/2025. 4Dx negative x4. Fecal: no ova or parasites seen.",
        "Test   Result   Low   High   Units   Flag",
    ],
)
def test_a_record_that_is_all_read_and_all_well_is_normal(history):
    case = record(DOG + history)
    assert assess_empty_list(case).state == "normal"
    draft = write(case)
    assert draft.claims == ()
    assert draft.remark.startswith("No abnormal pattern")


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        (record(Hematocrit=15), "abnormal results (Hematocrit)"),
        (record(DOG, "Zorbulin 90 2-10 mg/dL"), "abnormal results (Zorbulin)"),
        (record(DOG, "Lipase 300 U/L"), "could not be judged (Lipase)"),
        (record(DOG + "Thyroid level was 9.5."), "(Thyroid level was 9.5)"),
        (record(DOG + "Cell count: 44"), "(Cell count: 44)"),
        (record(DOG + "Collapsed today."), "(collapsed)"),
        (record(DOG + "The spleen is very large."), "(spleen is very large)"),
        (record(DOG + "She has otitis."), "(otitis)"),
        (record(DOG + "Known Addison's disease."), "(Addison's)"),
        (record(DOG + "History: Walks backwards at night."), "Walks backwards at night)"),
        (record_of("Dear colleague, thank you."), "no laboratory results could be read"),
        (replace(NORMAL, unread=(Unread(file="a.txt", line=3, text="K?9"),)), "line 3 of a.txt"),
        (replace(NORMAL, cautions=("The dates are unclear.",)), "The dates are unclear."),
        (replace(NORMAL, results=NORMAL.results[:2], earlier=(HIGH_ALT,)), "not repeated (ALT)"),
        (record("Species: Equine"), "only dogs and cats"),
        (replace(NORMAL, results=(), patients=(("Rex", ()), ("Mia", ()))), "2 patients"),
        (
            replace(
                NORMAL, documents=(NORMAL.documents[0].model_copy(update={"unread_pages": (2,)}),)
            ),
            "may be misread (report.txt)",
        ),
    ],
)
def test_an_empty_list_for_any_other_record_cannot_be_assessed_and_says_why(case, cause):
    assessment = assess_empty_list(case)
    assert assessment.state == "cannot_assess"
    assert assessment.reason.startswith("Cannot assess: ")
    assert cause in assessment.reason
    assert "No abnormal pattern" not in write(case).remark


@pytest.mark.parametrize(
    "history",
    [
        "Annual wellness visit, but has been bumping into things.",
        "Healthy until yesterday.",
        "Not doing great.",
        "Appetite: none",
        "Routine check. Eyes red.",
        "No vomiting, has a problem with his eyes",
        "Drinking very well, urinating in the house.",
        "↑ thirst",
        "V+ x3 d",
        "HR 280",
        "BCS 2/9",
        "Não come há três dias.",
    ],
)
def test_history_that_is_not_understood_to_be_well_is_never_normal(history):
    assert assess_empty_list(record(DOG + history)).state == "cannot_assess"


def test_what_was_not_judged_is_said_beside_a_list_too():
    draft = write(record(DOG, "Lipase 300 U/L", Glucose=480))
    assert draft.claims
    assert "could not be judged (Lipase)" in draft.remark

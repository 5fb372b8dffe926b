"""Invented records of about 1 KB, and what each of the five models says about them."""

import json
import random
from functools import lru_cache

from benchmarks.peers.job import CRITICS, REVISER, WRITER

_ANALYTES = (
    ("Sodium", 142, 154, "mmol/L", 0.9),
    ("Potassium", 3.8, 5.5, "mmol/L", 1.3),
    ("Urea nitrogen", 7, 27, "mg/dL", 1.9),
    ("Creatinine", 0.5, 1.6, "mg/dL", 1.5),
    ("Phosphorus", 2.5, 6.0, "mg/dL", 1.3),
    ("Calcium", 8.9, 11.4, "mg/dL", 1.1),
    ("Glucose", 70, 138, "mg/dL", 0.8),
    ("Albumin", 2.7, 4.4, "g/dL", 0.8),
    ("Cholesterol", 110, 320, "mg/dL", 0.8),
    ("Chloride", 105, 116, "mmol/L", 0.9),
    ("ALT", 12, 118, "U/L", 1.2),
    ("ALP", 5, 131, "U/L", 1.2),
    ("Haematocrit", 37, 55, "%", 0.9),
    ("Lymphocytes", 1.0, 4.8, "K/uL", 1.2),
    ("Eosinophils", 0.1, 1.2, "K/uL", 1.4),
)
_DIAGNOSES = (
    ("hypoadrenocorticism", "Low sodium with high potassium points to a lack of aldosterone."),
    ("acute kidney injury", "Urea and creatinine have both risen over a short illness."),
    ("primary hyperparathyroidism", "Calcium is high in a dog that drinks more than it did."),
    ("protein-losing enteropathy", "Albumin and cholesterol are low together, with vomiting."),
)
_UNFOUNDED = "The dog has had no urine output for two days."


def record(case: int) -> str:
    return "\n".join(
        [
            f"Patient {case}: canine, Standard Poodle, spayed female, {2 + case % 9} years.",
            "History: vomiting and weakness for three days, with two like episodes this year.",
            "She drinks more than she did. On examination she is quiet and 7% dehydrated.",
            "",
            *_results(case),
            "",
        ]
    )


def reply(model: str, case: int) -> str:
    """The draft makes one claim that the record lacks, so every panel blocks it."""
    results = _results(case)
    if model in (WRITER, REVISER):
        differential = [
            {"diagnosis": name, "reason": reason, "quotes": results[2 * rank : 2 * rank + 2]}
            for rank, (name, reason) in enumerate(_DIAGNOSES)
        ]
        if model == WRITER:
            differential[1]["reason"] = _UNFOUNDED
        return json.dumps({"differential": differential})
    untrue = {
        "quote": _UNFOUNDED,
        "kind": "truth",
        "mechanism": "The record never mentions urine output, so the rank rests on an invention.",
        "severity": "high",
        "source_quote": "She drinks more than she did.",
    }
    missed = {
        "quote": results[-1 - CRITICS.index(model)],
        "kind": "quality",
        "mechanism": "The list leaves this result out, though it bears on a lack of cortisol.",
        "severity": "medium",
        "source_quote": "",
    }
    return json.dumps({"objections": [untrue, missed], "score": 4})


@lru_cache(maxsize=2048)
def _results(case: int) -> list[str]:
    """They differ from case to case, so that no contestant's cache is flattered."""
    draw = random.Random(case)
    lines = []
    for name, low, high, unit, factor in _ANALYTES:
        value = (low if factor < 1 else high) * factor * draw.uniform(0.95, 1.05)
        flag = "LOW" if factor < 1 else "HIGH"
        lines.append(f"{name:<15}{value:>7.1f}  {unit:<8}{f'{low}-{high}':<11}{flag}")
    return lines

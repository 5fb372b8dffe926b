"""Things worth looking at, made through the real command line."""

import html
import re

from tests.loopback import answer, sensible

POTASSIUM = "Potassium    7.1   3.8-5.5   mmol/L   HIGH"
SODIUM = "Sodium       129   142-154   mmol/L   LOW"
MARKUP = '<img src=x onerror="window.obeyed=1"><script>window.obeyed=1</script>'

CLAIM = "The pilot cut waiting times by 40% in every clinic."
MENDED = "The pilot cut waiting times by 14% in two clinics."
VAGUE = "Staff will pick up the new system without training."
FACT = "Waiting times fell by 14% in two of the five clinics."
PLAN = f"# Booking plan\n\n{CLAIM}\n\n{VAGUE}\n\nWe roll it out in spring.\n"


def words(response):
    """What a reader sees of a page, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def objection(quote, mechanism, kind="quality", **more):
    return {"quote": quote, "kind": kind, "mechanism": mechanism, **more}


def contested_case(request):
    """A draft that is blocked once, with one invented quote among the objections, then mended."""
    addison = {"diagnosis": "hypoadrenocorticism", "reason": "Salts fit.", "quotes": [SODIUM]}
    wrong = {"diagnosis": "hypokalaemia", "reason": "Potassium is low here.", "quotes": [POTASSIUM]}
    kidney = {"diagnosis": "kidney injury", "reason": "It raises it.", "quotes": [POTASSIUM]}
    is_draft = "Potassium is low here" not in request.user
    if request.answer == "draft":
        return answer({"differential": [wrong, addison] if is_draft else [addison, kidney]})
    if is_draft:
        return sensible(request)
    raised = [objection("Potassium is low here.", "The record gives 7.1, over its limit.", "truth")]
    if request.model == "second":
        raised.append(objection("The dog ate a sock.", "No foreign body was ever looked for."))
    return answer({"objections": raised, "score": 3})


def contested_plan(request):
    """One blocker while the claim stands, one agreed item, and one discard of each kind."""
    if request.answer != "critique":
        return sensible(request)
    claimed = CLAIM in request.user
    raised = [objection(VAGUE, "Nobody is given time to learn it, so bookings will be lost.")]
    if request.model == "first" and claimed:
        why = "The facts give a smaller fall, and only at two sites."
        raised.append(objection(CLAIM, why, "truth", source_quote=FACT))
    if request.model == "third":
        raised = [
            objection("We have unlimited money.", "No budget is ever without a limit."),
            objection("We roll it out in spring.", ""),
        ]
    score = {"first": 4, "second": 6, "third": 7}[request.model] + (not claimed)
    return answer({"objections": raised, "score": score})


def run_cases(project, count=2, *more, name="trial"):
    project.add_cases(count)
    project.server.script = contested_case
    return project("run", "cases", "--name", name, "--budget", "1", "--json", *more).json


def review_plan(project, text=PLAN):
    project.write("plan.md", text)
    project.write("facts.md", f"{FACT}\n")
    project.server.script = contested_plan
    arguments = "--facts", "facts.md", "--name", "booking", "--budget", "1", "--json"
    return project("review", "plan.md", *arguments).json

"""Runs whose lists a test dictates, case by case."""

import re

from tests.loopback import answer

RIGHT = "hypoadrenocorticism"
WRONG = "pancreatitis"
SODIUM = "Sodium       129   142-154   mmol/L   LOW"
POTASSIUM = "Potassium    7.1   3.8-5.5   mmol/L   HIGH"
INVENTED = "The cortisol did not rise after stimulation."

TWO_WRITERS = '[arms.base]\nwriters = ["main"]\n[arms.new]\nwriters = ["first"]\n'


def patient(request):
    return int(re.search(r"patient (\d+)", request.user)[1])


def entry(diagnosis, *quotes, reason="The electrolytes fit it."):
    return {"diagnosis": diagnosis, "reason": reason, "quotes": list(quotes or [SODIUM])}


def objection(quote, kind="quality"):
    return {"quote": quote, "kind": kind, "mechanism": "Lipase was never measured in this dog."}


def hits(count, cases):
    """Lists that are right for the first `count` cases."""
    return [[RIGHT if number < count else WRONG] for number in range(cases)]


def run_arm(project, arm, *flags):
    return project("run", "cases", "--arm", arm, "--name", arm, "--budget", 5, *flags)


def run_both(project, base, new):
    """Runs `base` and `new`. Each is given a list a case, of names or of whole entries."""

    def script(request):
        side = request.model != "main"
        listed = (base, new)[side][patient(request)]
        differential = [entry(it) if isinstance(it, str) else it for it in listed]
        return answer({"differential": differential}, cost_microusd=(1000, 4000)[side])

    if not (project.folder / "cases").exists():
        project.add_cases(len(base))
    project.configure(arms=TWO_WRITERS)
    project.server.script = script
    assert [run_arm(project, arm).status for arm in ("base", "new")] == [0, 0]


def add_rule(project, *conditions, keep_if="any", run="new"):
    listed = ", ".join(f"{{ {condition} }}" for condition in conditions)
    text = f'name = "earns"\nbaseline = "base"\nrun = "{run}"\nkeep_if_{keep_if} = [{listed}]\n'
    return project("rule", "add", project.write("rule.toml", text), "--json")


def prose(result):
    """Output with its wrapping undone."""
    return " ".join(result.out.split())

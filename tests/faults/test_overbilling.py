from tests.loopback import sensible

RUN = ("run", "cases", "--arm", "baseline", "--concurrency", 1, "--case-ceiling", 5, "--json")


def test_the_budget_advised_after_an_overbilled_call_covers_the_larger_holds(project):
    project.add_cases(12)
    project.server.script = lambda request: sensible(
        request, cost_microusd=400_000 if request.number == 9 else None
    )
    halted = project(*RUN, "--budget", 0.2).json
    assert halted["state"] == "halted"
    assert project(*RUN, "--budget", halted["rest_budget_usd"]).json["state"] == "done"

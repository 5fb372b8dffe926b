"""A small plan, its facts, and critics who say what a test tells them to."""

from tests.loopback import Reply, answer, sensible

REVENUE = "Revenue grew 40% in the spring quarter, and churn fell to 2%."
MIGRATION = "The migration runs overnight with no rollback step."
HIRING = "We will hire two engineers before the launch."
PLAN = f"# Plan\n\n{REVENUE}\n\n{MIGRATION}\n\n{HIRING}\n"
FACTS = "Audit\nRevenue grew 14% in the spring quarter.\n"
MECHANISM = "The audit gives another figure, so readers budget for money that never comes."


def objection(quote, kind="quality", **fields):
    return {"quote": quote, "kind": kind, "mechanism": MECHANISM, **fields}


def says(score, *objections):
    return answer({"objections": objections, "score": score})


def seat(project, **replies):
    """Give each model's critique by its name. The others score 8 and object to nothing."""

    def script(request):
        reply = replies.get(request.model)
        if reply is None or request.answer == "elaboration":
            return sensible(request)
        return reply if isinstance(reply, Reply) else reply(request)

    project.server.script = script


def review(project, *arguments, document="plan.md"):
    return project("review", document, "--budget", "1", "--json", *arguments)


def review_with_facts(project, *arguments):
    return review(project, "--facts", "facts.md", *arguments)


def edit(project, old, new):
    text = (project.folder / "plan.md").read_text()
    assert old in text
    project.write("plan.md", text.replace(old, new))

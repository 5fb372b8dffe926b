"""Scripted critics, whose recall on the shipped set is known beforehand."""

from ohmyvet.config.loading import shipped
from ohmyvet.vet.planting.planted_files import read_planting
from tests.loopback import answer

SHIPPED = read_planting(shipped("cases", "planted"))
FOR_CRITICS = {defect.kind: defect for defect in SHIPPED.defects if defect.catcher == "critic"}
KINDS = sorted(FOR_CRITICS)
WHY = "This would mislead the clinician, because the record points another way."


def objecting(quotes, score=6, **fields):
    objections = [{"quote": it, "kind": "quality", "mechanism": WHY, **fields} for it in quotes]
    return answer({"objections": objections, "score": score})


def lines_of(request):
    return [line for text in request.files.values() for line in text.split("\n") if line.strip()]


def catching(kinds):
    """Quotes the defects of these kinds, and nothing else."""

    def script(request):
        text = "\n".join(request.files.values())
        changes = (FOR_CRITICS[kind].changes for kind in kinds)
        return objecting(it[0].broken for it in changes if all(each.broken in text for each in it))

    return script


def panel(**scripts):
    """A model without a script has nothing to say."""
    return lambda request: scripts.get(request.model, catching(()))(request)

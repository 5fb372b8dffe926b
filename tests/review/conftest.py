import pytest

from tests.review.panel import FACTS, PLAN


@pytest.fixture
def project(project):
    project.write("plan.md", PLAN)
    project.write("facts.md", FACTS)
    return project

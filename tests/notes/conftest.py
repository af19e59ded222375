import pytest

from remora.notes import editing
from remora.repository import locate


@pytest.fixture
def runtime(sandbox):
    with sandbox.runtime() as opened:
        yield opened


@pytest.fixture
def project(sandbox, runtime):
    return editing.project_for(runtime, locate(sandbox.project))

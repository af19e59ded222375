import pytest

from tests.capture.rig import Rig
from tests.capture.writers import WRITERS


@pytest.fixture
def rig(sandbox):
    made = Rig(sandbox)
    yield made
    made.runtime.close()


@pytest.fixture(params=WRITERS, ids=lambda writer: writer.harness + getattr(writer, "version", ""))
def session(request, rig):
    """A session of each harness in turn."""
    return request.param(rig)

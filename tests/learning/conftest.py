import pytest

from tests.support.learner import Learner
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def learner(sandbox):
    with ScriptedModel() as model:
        made = Learner(sandbox, model)
        yield made
        made.runtime.close()

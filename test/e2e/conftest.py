import pytest

from harness import SIMULATED, Target


@pytest.fixture(params=[*SIMULATED, "gpu"])
def target(request):
    return Target(request.param)

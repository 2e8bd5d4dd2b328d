import pytest
from agreement import comparing


@pytest.fixture(scope="session")
def recorded():
    return comparing.load(comparing.SLICE)[1]

import pytest

from tests.support.training import write_task


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("task"), range(200))


@pytest.fixture(scope="session")
def few(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("few"), range(40))

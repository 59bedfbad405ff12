import pytest

from export.network.default import default_network


@pytest.fixture
def network(package_file):
    return default_network(package_file.read_bytes())

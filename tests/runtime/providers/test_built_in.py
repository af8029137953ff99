"""An agent CLI is found by its package alone, so whatever else names it must keep up."""

from pathlib import Path

import pytest

from tauwatch.config.provider_files import provider_names
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.runtime.providers import PROVIDERS
from tests.providers.clis import DRIVERS


def test_clients_name_the_providers_that_the_runtime_has(tmp_path):
    assert provider_names(tmp_path) == list(PROVIDERS)


def test_each_agent_cli_has_a_test_driver():
    assert set(DRIVERS) == set(AGENT_CLIS) != set()


@pytest.mark.parametrize("name", AGENT_CLIS)
def test_docs_give_the_declared_versions(name):
    page = (Path(__file__).parents[3] / "docs" / "providers.md").read_text()
    assert f"| {AGENT_CLIS[name].oldest} | {AGENT_CLIS[name].tested} |" in page

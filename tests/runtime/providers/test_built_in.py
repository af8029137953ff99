"""An agent CLI is found by its package alone, so whatever else names it must keep up."""

from pathlib import Path

import pytest

from tauwatch.config.provider_files import SHIPPED, provider_names
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.runtime.providers import PROVIDERS
from tests.providers.clis import DRIVERS


def test_clients_name_the_providers_that_the_runtime_has(tmp_path):
    assert [name for name in provider_names(tmp_path) if name not in SHIPPED] == list(PROVIDERS)


def test_each_release_line_of_each_agent_cli_has_a_test_driver():
    lines = [(name, line) for name, cli in AGENT_CLIS.items() for line in range(len(cli.lines))]
    lines += [(name, 0) for name in SHIPPED]
    assert sorted((driver.name, driver.line) for driver in DRIVERS.values()) == sorted(lines) != []


@pytest.mark.parametrize("name", AGENT_CLIS)
def test_docs_give_the_declared_versions(name):
    page = (Path(__file__).parents[3] / "docs" / "providers.md").read_text()
    for line in AGENT_CLIS[name].lines:
        assert f"| {line.oldest} | {line.tested} |" in page

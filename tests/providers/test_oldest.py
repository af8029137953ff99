"""The oldest version of each CLI that tauwatch supports."""

import subprocess

import pytest

from tauwatch.config.versions import AGENT_CLIS, version_in
from tests.providers.clis import DRIVERS, base
from tests.providers.test_permissions import finished, request_for

pytestmark = pytest.mark.providers


@pytest.mark.parametrize("name", DRIVERS)
@pytest.mark.needs("a package")
def test_oldest_version_takes_messages_and_a_permission(name, install, box, model, monkeypatch):
    monkeypatch.setattr(base, "MODULES", base.MODULES.parents[1] / ".providers-oldest" / "node_modules")
    cli = install(name)
    said = subprocess.check_output([box.bin / cli.name, "--version"], env=box.environment, cwd=box.project)
    assert version_in(said.decode()) == AGENT_CLIS[cli.name].lines[cli.line].oldest

    cli.spawn()
    texts = ["sent while it starts", "two\nlines", "[[say the last]]"]
    deliveries = [box.send("bot", text) for text in texts]
    box.wait_for_delivery(deliveries[-1], delivery_state="provider_accepted", answer="the last")
    assert model.prompts == texts

    delivery = box.send("bot", "[[run touch allowed]]")
    box.call("inbox resolve", request_for(box, "touch allowed")["id"], "allow")
    finished(box, delivery)
    assert (box.project / "allowed").exists()
    assert not box.inbox("problem")

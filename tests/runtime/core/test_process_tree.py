"""Telling an agent's jobs from what its CLI keeps for itself."""

import subprocess
import sys

import pytest

from tauwatch.runtime.core.process_tree import running_job


@pytest.mark.parametrize(
    ("arguments", "is_job"), [(["-m", "tauwatch", "mcp"], False), (["-m", "http.server"], True)]
)
def test_tauwatchs_own_server_is_no_job(tmp_path, arguments, is_job):
    token = str(tmp_path)
    with subprocess.Popen(
        [sys.executable, "-c", "import sys; sys.stdin.read()", *arguments],
        stdin=subprocess.PIPE,
        env={"TAUWATCH_TOKEN": token},
        start_new_session=True,
    ) as process:
        assert (f"process {process.pid}" in str(running_job(leader=-1, token=token, since=0))) is is_job

import asyncio
from subprocess import DEVNULL, PIPE

from tauwatch.runtime.core import child_process
from tests.support.waiting import PATIENCE


async def test_program_gets_its_input_and_gives_its_status_and_errors(tmp_path):
    argv = ["/bin/sh", "-c", "cat >&2; exit 3"]
    assert await child_process.run(argv, PATIENCE, cwd=tmp_path, input=b"hi", stderr=PIPE) == (3, b"hi")


async def test_what_a_program_started_is_killed_with_it_when_its_time_runs_out(tmp_path):
    argv = ["/bin/sh", "-c", "(until [ -e go ]; do sleep 0.1; done; touch survived) & wait"]
    assert await child_process.run(argv, 0.1, cwd=tmp_path) is None
    (tmp_path / "go").touch()
    await asyncio.sleep(1.5)
    assert not (tmp_path / "survived").exists()


def test_program_in_a_worker_may_tidy_up_when_its_time_runs_out(tmp_path):
    argv = ["/bin/sh", "-c", "trap ': > tidied' TERM; /bin/sleep 30 & wait"]
    status = child_process.run_blocking(argv, 4, cwd=str(tmp_path), env={}, stdout=DEVNULL, stderr=DEVNULL)
    assert status is None
    assert (tmp_path / "tidied").exists()

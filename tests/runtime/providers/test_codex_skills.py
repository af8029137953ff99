"""The list of skills in Codex's instructions."""

from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.codex.skills import with_skills


def test_many_long_descriptions_in_any_script_fit_one_variable(tmp_path):
    plan = LaunchPlan(
        cwd=str(tmp_path),
        args=(),
        add_dirs=(),
        model=None,
        conversation_id=None,
        is_first=True,
        resumes=False,
        environment={},
        folder=tmp_path,
        long_messages=tmp_path,
        instructions="Be brief. " * 3000,
        skills=tmp_path,
        skill_descriptions={f"s{number}": "日本語" * 400 for number in range(50)},
    )
    text = with_skills(plan)
    assert len(text.encode()) < 128 * 1024 and text.count(": 日本語") == 50

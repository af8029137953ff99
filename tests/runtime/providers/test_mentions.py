import pytest

from tauwatch.runtime.providers.mentions import without_attachments


@pytest.mark.parametrize(
    "text",
    [
        'import x from "@scope/pkg"',
        "npm i @types/node",
        '@app.get("/users")',
        "git@host:../repo",
        "ask @amy.",
    ],
)
def test_code_and_names_stay_whole(tmp_path, text):
    (tmp_path / "app").mkdir()
    assert without_attachments(text, str(tmp_path)) == text


@pytest.mark.parametrize(
    "word",
    [
        "/etc/x",
        "~/x",
        "a/../../x",
        '"a b"',
        "link",
        "link/x",
        "link#L1",
        "link,",
        "li\u200bnk",
        "a" * 300 + "/../..",
    ],
)
def test_what_could_name_a_file_is_escaped(tmp_path, word):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    assert without_attachments(f"@{word} \u3164@{word}", str(tmp_path)) == f"\\@{word} \u3164\\@{word}"

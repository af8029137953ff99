import pytest

from tauwatch.runtime.bus import Bus
from tauwatch.runtime.settings import SettingsFile, SettingsRead
from tests.support.waiting import until

CLEAN = '# réglages\n[delivery]\nreceipt_timeout = "3s"\n'


def read(directory, data):
    (directory / "config.toml").write_bytes(data)
    bus, heard = Bus(), []
    bus.subscribe(SettingsRead, heard.append)
    file = SettingsFile(directory, bus)
    file.read()
    return file.current, heard[0].fault


@pytest.mark.parametrize("data", [CLEAN.encode(), CLEAN.replace("\n", "\r\n").encode("utf-8-sig")])
def test_file_reads_the_same_however_it_was_saved(tmp_path, data):
    settings, fault = read(tmp_path, data)
    assert (settings.delivery.receipt_seconds, fault) == (3, None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (b"[delivery]\nreceipt_timout = 3", "receipt_timout"),
        (b'[delivery]\nreceipt_timeout = "soon"', "not a duration"),
        (b'[keys]\nprefix = "ctrl+m"', "prefix must"),
        (b"[delivery", "line|end of document"),
    ],
)
def test_fault_is_named_and_the_defaults_stay(tmp_path, data, cause):
    settings, fault = read(tmp_path, data)
    assert any(words in fault for words in cause.split("|"))
    assert settings.delivery.receipt_seconds == 10


def test_broken_file_is_in_the_inbox_until_it_is_mended(box):
    box.configure("[delivery")
    assert [item["title"] for item in box.start().inbox("problem")] == ["config.toml was not applied"]
    box.configure(CLEAN)
    until(lambda: box.inbox() == [])

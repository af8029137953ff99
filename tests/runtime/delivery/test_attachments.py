import os
import re
from pathlib import Path

from tests.support.pictures import png


def test_file_is_copied_when_it_is_sent_and_named_in_the_prompt(session):
    bot = session.puppet(ready=False)
    (shot := session.project / "Screen Shot 1.02.03\u202fPM").write_bytes(png())
    sent = session.send("bot", "Why?", "--attach", shot.name)
    shot.unlink()
    session.restart()
    bot.report("idle")
    path = Path(re.fullmatch(r"Why\? \[Attached: (\S+)\]", bot.prompt(1))[1])
    assert path.read_bytes() == png() and [path.name] == sent["attachments"] and path.suffix == ".png"
    session.call("agent delete", "bot", "--force")
    assert not path.exists()


def test_refusals(session):
    bot = session.puppet()
    session.shell("sh")
    (session.project / "half").write_bytes(bytes(3 * 2**20))
    (session.project / "not.png").write_text("<html>")
    os.mkfifo(session.project / "pipe")
    with (session.project / "huge").open("wb") as file:
        file.truncate(2**40)

    def refused(*files, to="bot", **identity):
        return str(session.refusal("send", to, "hi", *(f"--attach={each}" for each in files), **identity))

    assert "5 MiB" in refused("huge") and "5 MiB" in refused("half", "half")
    assert (
        "does not exist" in refused("none")
        and "not a file" in refused("pipe")
        and "not a file" in refused(".")
    )
    assert "is none" in refused("not.png") and "takes no attachment" in refused("half", to="bot,sh")
    assert "agent may not" in refused("half", **bot.identity)
    assert session.call("message list") == []


def test_largest_file_goes_and_a_key_covers_it(session):
    session.puppet()
    (session.project / "a").write_bytes(os.urandom(5 * 2**20))
    (session.project / "b").write_text("b")
    first, again = (
        session.report("send", "bot", "hi", "--attach=a", "--idempotency-key=k") for _ in range(2)
    )
    assert first[0]["message_id"] == again[0]["message_id"]
    assert session.refusal("send", "bot", "hi", "--attach=b", "--idempotency-key=k").code == "conflict"

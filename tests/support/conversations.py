"""Stored conversations, as Claude Code writes them."""

import json
import os


def store(box, conversation_id, prompt, directory=None, title=None, at=1_700_000_000):
    shared = {"cwd": str(directory or box.project), "timestamp": "2023-11-14T22:13:20Z"}
    answer = {"id": "r1", "model": "m", "usage": {"input_tokens": 1, "output_tokens": 1}}
    answer["content"] = [{"type": "text", "text": "An old answer."}]
    rows = [
        {
            "type": "user",
            "uuid": "u0",
            "message": {"content": "<command-name>/model</command-name>"},
            **shared,
        },
        {"type": "user", "uuid": "u1", "message": {"content": prompt}, **shared},
        {"type": "assistant", "uuid": "u2", "message": answer, **shared},
        *([{"type": "ai-title", "aiTitle": title}] if title else []),
    ]
    path = box.home / ".claude/projects/any" / f"{conversation_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    os.utime(path, (at, at))
    return path

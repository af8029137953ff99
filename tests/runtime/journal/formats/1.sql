BEGIN TRANSACTION;
CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "agents" VALUES(1,'a.938b0cc462','a.938b0cc462',1,'{"id": "a.938b0cc462", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
INSERT INTO "agents" VALUES(2,'a.11912b0d30','a.11912b0d30',1,'{"id": "a.11912b0d30", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
INSERT INTO "events" VALUES(1,'a.938b0cc462',1,'2026-12-26T07:00:47.398Z','agent_created','{"id": "a.938b0cc462", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "transient": false, "deleted": false}');
INSERT INTO "events" VALUES(2,'a.938b0cc462',2,'2026-12-26T07:00:47.398Z','agent_launched','{"id": "a.938b0cc462", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
INSERT INTO "events" VALUES(3,'a.938b0cc462',3,'2026-12-26T07:00:47.399Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(4,'a.938b0cc462',4,'2026-12-26T07:00:47.424Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(5,'a.938b0cc462',5,'2026-12-26T07:00:47.446Z','message_sent','{"id": "m.a87acd86e1", "agent_id": "a.938b0cc462", "text": "first", "created_at": 1798268447.4468644, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "events" VALUES(6,'a.938b0cc462',6,'2026-12-26T07:00:47.451Z','delivery_changed','{"message_id": "m.a87acd86e1", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(7,'a.938b0cc462',7,'2026-12-26T07:00:47.452Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(8,'a.938b0cc462',8,'2026-12-26T07:00:47.452Z','delivery_changed','{"message_id": "m.a87acd86e1", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(9,'a.938b0cc462',9,'2026-12-26T07:00:47.465Z','delivery_changed','{"message_id": "m.a87acd86e1", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(10,'a.938b0cc462',10,'2026-12-26T07:00:47.466Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(11,'a.938b0cc462',11,'2026-12-26T07:00:47.466Z','turn_ended','{"activity": "done", "text": "the answer", "source": "osc7501"}');
INSERT INTO "events" VALUES(12,'a.938b0cc462',12,'2026-12-26T07:00:47.466Z','delivery_changed','{"message_id": "m.a87acd86e1", "event": "TurnEnded", "answer": "the answer", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(13,'a.938b0cc462',13,'2026-12-26T07:00:47.467Z','inbox_posted','{"id": "i.188a55886f", "agent_id": "a.938b0cc462", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.b8185c153e", "evidence_source": "osc7501", "created_at": 1798268447.4669926, "status": "open"}');
INSERT INTO "events" VALUES(14,'a.938b0cc462',14,'2026-12-26T07:00:47.467Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(15,'a.938b0cc462',15,'2026-12-26T07:00:47.482Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(16,'a.938b0cc462',16,'2026-12-26T07:00:47.526Z','agent_paused','{"id": "a.938b0cc462", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
INSERT INTO "events" VALUES(17,'a.938b0cc462',17,'2026-12-26T07:00:47.544Z','message_sent','{"id": "m.11de7669fd", "agent_id": "a.938b0cc462", "text": "second", "created_at": 1798268447.5448146, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "events" VALUES(18,'a.938b0cc462',18,'2026-12-26T07:00:47.553Z','message_sent','{"id": "m.ea2fde35d8", "agent_id": "a.938b0cc462", "text": "dropped", "created_at": 1798268447.5534248, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "events" VALUES(19,'a.938b0cc462',19,'2026-12-26T07:00:47.558Z','message_sent','{"id": "m.f06a9670f7", "agent_id": "a.938b0cc462", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798268447.5580695, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "events" VALUES(20,'a.938b0cc462',20,'2026-12-26T07:00:47.568Z','delivery_changed','{"message_id": "m.ea2fde35d8", "event": "Cancelled", "reason": null, "state": "cancelled", "phase": "finished"}');
INSERT INTO "events" VALUES(21,'a.11912b0d30',1,'2026-12-26T07:00:47.592Z','agent_created','{"id": "a.11912b0d30", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "transient": false, "deleted": false}');
INSERT INTO "events" VALUES(22,'a.11912b0d30',2,'2026-12-26T07:00:47.592Z','agent_launched','{"id": "a.11912b0d30", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
INSERT INTO "events" VALUES(23,'a.11912b0d30',3,'2026-12-26T07:00:47.593Z','input_state','{"generation": 1, "state": "booting", "ready_evidence": null}');
INSERT INTO "events" VALUES(24,'a.11912b0d30',4,'2026-12-26T07:00:47.598Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "foreground:idle"}');
INSERT INTO "events" VALUES(25,'a.11912b0d30',5,'2026-12-26T07:00:47.621Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(26,'a.11912b0d30',6,'2026-12-26T07:00:47.635Z','agent_paused','{"id": "a.11912b0d30", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false}');
CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "inbox" VALUES(1,'i.188a55886f','a.938b0cc462',1,'{"id": "i.188a55886f", "agent_id": "a.938b0cc462", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.b8185c153e", "evidence_source": "osc7501", "created_at": 1798268447.4669926, "status": "open"}');
CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'m.a87acd86e1','a.938b0cc462',0,'{"id": "m.a87acd86e1", "agent_id": "a.938b0cc462", "text": "first", "created_at": 1798268447.4468644, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "the answer", "touched": true, "written": true}');
INSERT INTO "messages" VALUES(2,'m.11de7669fd','a.938b0cc462',1,'{"id": "m.11de7669fd", "agent_id": "a.938b0cc462", "text": "second", "created_at": 1798268447.5448146, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "messages" VALUES(3,'m.ea2fde35d8','a.938b0cc462',0,'{"id": "m.ea2fde35d8", "agent_id": "a.938b0cc462", "text": "dropped", "created_at": 1798268447.5534248, "sender_id": null, "as_command": false, "state": "cancelled", "phase": "finished", "reason": null, "answer": null, "touched": false, "written": false}');
INSERT INTO "messages" VALUES(4,'m.f06a9670f7','a.938b0cc462',1,'{"id": "m.f06a9670f7", "agent_id": "a.938b0cc462", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798268447.5580695, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false}');
CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "secrets" VALUES(1,'a.938b0cc462','a.938b0cc462',1,'{"agent_id": "a.938b0cc462", "token": "cc1f2686978e4c87bad82dc413cd5bd3", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(2,'a.11912b0d30','a.11912b0d30',1,'{"agent_id": "a.11912b0d30", "token": "8d3866f0ee83a11c35aa5fe0cd1c7d9b", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
CREATE INDEX messages_by_agent ON messages (agent_id);
CREATE INDEX open_messages ON messages (n) WHERE is_open;
CREATE INDEX open_inbox ON inbox (n) WHERE is_open;
COMMIT;
PRAGMA user_version = 1;

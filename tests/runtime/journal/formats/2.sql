BEGIN TRANSACTION;
CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "agents" VALUES(1,'a.64f7008b55','a.64f7008b55',1,'{"id": "a.64f7008b55", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "agents" VALUES(2,'a.c4e836e2bd','a.c4e836e2bd',1,'{"id": "a.c4e836e2bd", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
CREATE TABLE edges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "edges" VALUES(1,'a.64f7008b55>a.c4e836e2bd','a.64f7008b55',1,'{"watcher_id": "a.64f7008b55", "target_id": "a.c4e836e2bd", "quiet": true}');
CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
INSERT INTO "events" VALUES(1,'a.64f7008b55',1,'2026-12-26T10:48:16.567Z','agent_created','{"id": "a.64f7008b55", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(2,'a.64f7008b55',2,'2026-12-26T10:48:16.567Z','agent_launched','{"id": "a.64f7008b55", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(3,'a.64f7008b55',3,'2026-12-26T10:48:16.568Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(4,'a.64f7008b55',4,'2026-12-26T10:48:16.614Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(5,'a.c4e836e2bd',1,'2026-12-26T10:48:16.656Z','agent_created','{"id": "a.c4e836e2bd", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(6,'a.c4e836e2bd',2,'2026-12-26T10:48:16.657Z','agent_launched','{"id": "a.c4e836e2bd", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(7,'a.c4e836e2bd',3,'2026-12-26T10:48:16.658Z','input_state','{"generation": 1, "state": "booting", "ready_evidence": null}');
INSERT INTO "events" VALUES(8,'a.c4e836e2bd',4,'2026-12-26T10:48:16.664Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "foreground:idle"}');
INSERT INTO "events" VALUES(9,'a.64f7008b55',5,'2026-12-26T10:48:16.694Z','message_sent','{"id": "m.243f230097", "agent_id": "a.64f7008b55", "text": "first", "created_at": 1798282096.6939678, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(10,'a.64f7008b55',6,'2026-12-26T10:48:16.701Z','delivery_changed','{"message_id": "m.243f230097", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(11,'a.64f7008b55',7,'2026-12-26T10:48:16.703Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(12,'a.64f7008b55',8,'2026-12-26T10:48:16.703Z','delivery_changed','{"message_id": "m.243f230097", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(13,'a.64f7008b55',9,'2026-12-26T10:48:16.707Z','delivery_changed','{"message_id": "m.243f230097", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(14,'a.64f7008b55',10,'2026-12-26T10:48:16.708Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(15,'a.64f7008b55',11,'2026-12-26T10:48:16.708Z','turn_ended','{"activity": "done", "text": "the answer", "source": "osc7501"}');
INSERT INTO "events" VALUES(16,'a.64f7008b55',12,'2026-12-26T10:48:16.708Z','delivery_changed','{"message_id": "m.243f230097", "event": "TurnEnded", "answer": "the answer", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(17,'a.64f7008b55',13,'2026-12-26T10:48:16.708Z','inbox_posted','{"id": "i.64f88887d9", "agent_id": "a.64f7008b55", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.94cc099560", "evidence_source": "osc7501", "created_at": 1798282096.70842, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(18,'a.64f7008b55',14,'2026-12-26T10:48:16.708Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(19,'a.64f7008b55',15,'2026-12-26T10:48:16.718Z','request_made','{"id": "r.1adb63b996", "agent_id": "a.64f7008b55", "asker_id": null, "subject": "why?", "message_id": "m.d0c3dc15e4", "created_at": 1798282096.7187517, "status": "pending", "reply": null, "replier_id": null, "reason": null, "in_flight": "m.d0c3dc15e4", "ignored": 0, "undelivered": false, "unreported": false}');
INSERT INTO "events" VALUES(20,'a.64f7008b55',16,'2026-12-26T10:48:16.719Z','message_sent','{"id": "m.d0c3dc15e4", "agent_id": "a.64f7008b55", "text": "why?", "created_at": 1798282096.7187517, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": "r.1adb63b996", "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(21,'a.64f7008b55',17,'2026-12-26T10:48:16.722Z','delivery_changed','{"message_id": "m.d0c3dc15e4", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(22,'a.64f7008b55',18,'2026-12-26T10:48:16.724Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(23,'a.64f7008b55',19,'2026-12-26T10:48:16.724Z','delivery_changed','{"message_id": "m.d0c3dc15e4", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(24,'a.64f7008b55',20,'2026-12-26T10:48:16.726Z','delivery_changed','{"message_id": "m.d0c3dc15e4", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(25,'a.64f7008b55',21,'2026-12-26T10:48:16.727Z','request_settled','{"id": "r.1adb63b996", "agent_id": "a.64f7008b55", "asker_id": null, "subject": "why?", "message_id": "m.d0c3dc15e4", "created_at": 1798282096.7187517, "status": "done", "reply": "because", "replier_id": "a.64f7008b55", "reason": null, "in_flight": "m.d0c3dc15e4", "ignored": 0, "undelivered": false, "unreported": true}');
INSERT INTO "events" VALUES(26,'a.64f7008b55',22,'2026-12-26T10:48:16.727Z','inbox_posted','{"id": "i.d1cb1c2cd7", "agent_id": "a.64f7008b55", "subject": "reply to r.1adb63b996", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.1adb63b996", "evidence_source": "request", "created_at": 1798282096.7276895, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(27,'a.64f7008b55',23,'2026-12-26T10:48:16.727Z','request_reported','{"id": "r.1adb63b996", "agent_id": "a.64f7008b55", "asker_id": null, "subject": "why?", "message_id": "m.d0c3dc15e4", "created_at": 1798282096.7187517, "status": "done", "reply": "because", "replier_id": "a.64f7008b55", "reason": null, "in_flight": "m.d0c3dc15e4", "ignored": 0, "undelivered": false, "unreported": false}');
INSERT INTO "events" VALUES(28,'a.64f7008b55',24,'2026-12-26T10:48:16.730Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(29,'a.64f7008b55',25,'2026-12-26T10:48:16.730Z','turn_ended','{"activity": "done", "text": "replied", "source": "osc7501"}');
INSERT INTO "events" VALUES(30,'a.64f7008b55',26,'2026-12-26T10:48:16.730Z','delivery_changed','{"message_id": "m.d0c3dc15e4", "event": "TurnEnded", "answer": "replied", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(31,'a.64f7008b55',27,'2026-12-26T10:48:16.730Z','inbox_closed','{"id": "i.64f88887d9", "evidence_id": "e.94cc099560", "status": "superseded"}');
INSERT INTO "events" VALUES(32,'a.64f7008b55',28,'2026-12-26T10:48:16.730Z','inbox_posted','{"id": "i.cc363dde35", "agent_id": "a.64f7008b55", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.285f86b716", "evidence_source": "osc7501", "created_at": 1798282096.730805, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(33,'a.64f7008b55',29,'2026-12-26T10:48:16.730Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(34,'a.64f7008b55',30,'2026-12-26T10:48:16.736Z','inbox_posted','{"id": "i.2f3c2bb0c1", "agent_id": "a.64f7008b55", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.b2063ce732", "evidence_source": "notify", "created_at": 1798282096.7367766, "status": "open", "is_read": false, "choices": ["ship", "hold"], "choice": null, "permission": null, "action": "deploy", "risk": "downtime", "expires_at": 1798285696.7367346}');
INSERT INTO "events" VALUES(35,'a.64f7008b55',31,'2026-12-26T10:48:16.740Z','approval_decided','{"id": "i.2f3c2bb0c1", "evidence_id": "e.b2063ce732", "status": "decided", "choice": "ship"}');
INSERT INTO "events" VALUES(36,'a.64f7008b55',32,'2026-12-26T10:48:16.746Z','inbox_posted','{"id": "i.d7f7711401", "agent_id": "a.64f7008b55", "subject": "u.84e400b23f", "kind": "update", "title": "Note", "body": "a note", "evidence_id": "e.c01788f3d5", "evidence_source": "notify", "created_at": 1798282096.746946, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(37,'',1,'2026-12-26T10:48:16.750Z','team_changed','{"name": "crew", "member_ids": ["a.64f7008b55", "a.c4e836e2bd"]}');
INSERT INTO "events" VALUES(38,'',2,'2026-12-26T10:48:16.754Z','watchlist_changed','{"name": "mine", "member_ids": ["a.c4e836e2bd"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
INSERT INTO "events" VALUES(39,'a.64f7008b55',33,'2026-12-26T10:48:16.759Z','edge_added','{"watcher_id": "a.64f7008b55", "target_id": "a.c4e836e2bd", "quiet": true}');
INSERT INTO "events" VALUES(40,'a.64f7008b55',34,'2026-12-26T10:48:16.765Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(41,'a.64f7008b55',35,'2026-12-26T10:48:16.778Z','agent_paused','{"id": "a.64f7008b55", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(42,'a.c4e836e2bd',5,'2026-12-26T10:48:16.785Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(43,'a.c4e836e2bd',6,'2026-12-26T10:48:16.795Z','agent_paused','{"id": "a.c4e836e2bd", "name": "sh", "provider": "shell", "cwd": "{home}/shop", "args": [], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "transient": false, "deleted": false, "agent_class": null, "spawned_by": null, "work": {"status": "unreported", "title": null}, "definition": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(44,'a.64f7008b55',36,'2026-12-26T10:48:16.801Z','message_sent','{"id": "m.45f6e54cd1", "agent_id": "a.64f7008b55", "text": "second", "created_at": 1798282096.8014243, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(45,'a.64f7008b55',37,'2026-12-26T10:48:16.809Z','message_sent','{"id": "m.55acb674f5", "agent_id": "a.64f7008b55", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798282096.808903, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0}');
CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "inbox" VALUES(1,'i.64f88887d9','a.64f7008b55',0,'{"id": "i.64f88887d9", "agent_id": "a.64f7008b55", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.94cc099560", "evidence_source": "osc7501", "created_at": 1798282096.70842, "status": "superseded", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(2,'i.d1cb1c2cd7','a.64f7008b55',1,'{"id": "i.d1cb1c2cd7", "agent_id": "a.64f7008b55", "subject": "reply to r.1adb63b996", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.1adb63b996", "evidence_source": "request", "created_at": 1798282096.7276895, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(3,'i.cc363dde35','a.64f7008b55',1,'{"id": "i.cc363dde35", "agent_id": "a.64f7008b55", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.285f86b716", "evidence_source": "osc7501", "created_at": 1798282096.730805, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(4,'i.2f3c2bb0c1','a.64f7008b55',0,'{"id": "i.2f3c2bb0c1", "agent_id": "a.64f7008b55", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.b2063ce732", "evidence_source": "notify", "created_at": 1798282096.7367766, "status": "decided", "is_read": false, "choices": ["ship", "hold"], "choice": "ship", "permission": null, "action": "deploy", "risk": "downtime", "expires_at": 1798285696.7367346}');
INSERT INTO "inbox" VALUES(5,'i.d7f7711401','a.64f7008b55',1,'{"id": "i.d7f7711401", "agent_id": "a.64f7008b55", "subject": "u.84e400b23f", "kind": "update", "title": "Note", "body": "a note", "evidence_id": "e.c01788f3d5", "evidence_source": "notify", "created_at": 1798282096.746946, "status": "open", "is_read": false, "choices": [], "choice": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
CREATE TABLE links (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'m.243f230097','a.64f7008b55',0,'{"id": "m.243f230097", "agent_id": "a.64f7008b55", "text": "first", "created_at": 1798282096.6939678, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "the answer", "touched": true, "written": true, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(2,'m.d0c3dc15e4','a.64f7008b55',0,'{"id": "m.d0c3dc15e4", "agent_id": "a.64f7008b55", "text": "why?", "created_at": 1798282096.7187517, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "replied", "touched": true, "written": true, "label": null, "request_id": "r.1adb63b996", "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(3,'m.45f6e54cd1','a.64f7008b55',1,'{"id": "m.45f6e54cd1", "agent_id": "a.64f7008b55", "text": "second", "created_at": 1798282096.8014243, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(4,'m.55acb674f5','a.64f7008b55',1,'{"id": "m.55acb674f5", "agent_id": "a.64f7008b55", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798282096.808903, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0}');
CREATE TABLE requests (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "requests" VALUES(1,'r.1adb63b996','a.64f7008b55',0,'{"id": "r.1adb63b996", "agent_id": "a.64f7008b55", "asker_id": null, "subject": "why?", "message_id": "m.d0c3dc15e4", "created_at": 1798282096.7187517, "status": "done", "reply": "because", "replier_id": "a.64f7008b55", "reason": null, "in_flight": "m.d0c3dc15e4", "ignored": 0, "undelivered": false, "unreported": false}');
CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "secrets" VALUES(1,'a.64f7008b55','a.64f7008b55',1,'{"agent_id": "a.64f7008b55", "token": "a8c8dd854d3d3667f554e1f008508767", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(2,'a.c4e836e2bd','a.c4e836e2bd',1,'{"agent_id": "a.c4e836e2bd", "token": "f7b28bf55b75e180be97554b1b36c08a", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
CREATE TABLE teams (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "teams" VALUES(1,'crew','',1,'{"name": "crew", "member_ids": ["a.64f7008b55", "a.c4e836e2bd"]}');
CREATE TABLE usage (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE watchlists (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "watchlists" VALUES(1,'mine','',1,'{"name": "mine", "member_ids": ["a.c4e836e2bd"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
CREATE INDEX messages_by_agent ON messages (agent_id);
CREATE INDEX open_messages ON messages (n) WHERE is_open;
CREATE INDEX open_inbox ON inbox (n) WHERE is_open;
CREATE INDEX usage_by_agent ON usage (agent_id);
CREATE INDEX open_requests ON requests (n) WHERE is_open;
COMMIT;
PRAGMA user_version = 2;

CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
INSERT INTO "events" VALUES(1,'a.0c519db045',1,'2026-12-29T04:50:26.351Z','agent_created','{"id": "a.0c519db045", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(2,'a.0c519db045',2,'2026-12-29T04:50:26.352Z','agent_launched','{"id": "a.0c519db045", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(3,'a.0c519db045',3,'2026-12-29T04:50:26.352Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(4,'a.0c519db045',4,'2026-12-29T04:50:26.374Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(5,'a.a4cb87e572',1,'2026-12-29T04:50:26.398Z','agent_created','{"id": "a.a4cb87e572", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(6,'a.a4cb87e572',2,'2026-12-29T04:50:26.398Z','agent_launched','{"id": "a.a4cb87e572", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(7,'a.a4cb87e572',3,'2026-12-29T04:50:26.398Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(8,'a.a4cb87e572',4,'2026-12-29T04:50:26.408Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(9,'a.0c519db045',5,'2026-12-29T04:50:26.411Z','message_sent','{"id": "m.fdd0fedce2", "agent_id": "a.0c519db045", "text": "first", "created_at": 1798519826.411202, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "events" VALUES(10,'a.0c519db045',6,'2026-12-29T04:50:26.412Z','delivery_changed','{"message_id": "m.fdd0fedce2", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(11,'a.0c519db045',7,'2026-12-29T04:50:26.413Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(12,'a.0c519db045',8,'2026-12-29T04:50:26.414Z','delivery_changed','{"message_id": "m.fdd0fedce2", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(13,'a.0c519db045',9,'2026-12-29T04:50:26.416Z','delivery_changed','{"message_id": "m.fdd0fedce2", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(14,'a.0c519db045',10,'2026-12-29T04:50:26.416Z','turn_started','{}');
INSERT INTO "events" VALUES(15,'a.0c519db045',11,'2026-12-29T04:50:26.417Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(16,'a.0c519db045',12,'2026-12-29T04:50:26.417Z','turn_ended','{"activity": "done", "text": "the answer", "source": "osc7501", "error": null}');
INSERT INTO "events" VALUES(17,'a.0c519db045',13,'2026-12-29T04:50:26.417Z','delivery_changed','{"message_id": "m.fdd0fedce2", "event": "TurnEnded", "answer": "the answer", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(18,'a.0c519db045',14,'2026-12-29T04:50:26.417Z','inbox_posted','{"id": "i.4df96a85d8", "agent_id": "a.0c519db045", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.f60f13ffba", "evidence_source": "osc7501", "created_at": 1798519826.4174483, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(19,'a.0c519db045',15,'2026-12-29T04:50:26.417Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(20,'a.0c519db045',16,'2026-12-29T04:50:26.422Z','request_made','{"id": "r.f5bbafd833", "agent_id": "a.0c519db045", "asker_id": null, "subject": "why?", "message_id": "m.51582b8a5e", "created_at": 1798519826.4222682, "status": "pending", "reply": null, "replier_id": null, "reason": null, "in_flight": "m.51582b8a5e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(21,'a.0c519db045',17,'2026-12-29T04:50:26.422Z','message_sent','{"id": "m.51582b8a5e", "agent_id": "a.0c519db045", "text": "why?", "created_at": 1798519826.4222682, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": "r.f5bbafd833", "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "events" VALUES(22,'a.0c519db045',18,'2026-12-29T04:50:26.424Z','delivery_changed','{"message_id": "m.51582b8a5e", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(23,'a.0c519db045',19,'2026-12-29T04:50:26.425Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(24,'a.0c519db045',20,'2026-12-29T04:50:26.425Z','delivery_changed','{"message_id": "m.51582b8a5e", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(25,'a.0c519db045',21,'2026-12-29T04:50:26.427Z','request_settled','{"id": "r.f5bbafd833", "agent_id": "a.0c519db045", "asker_id": null, "subject": "why?", "message_id": "m.51582b8a5e", "created_at": 1798519826.4222682, "status": "done", "reply": "because", "replier_id": "a.0c519db045", "reason": null, "in_flight": "m.51582b8a5e", "ignored": 0, "undelivered": false, "unreported": true, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(26,'a.0c519db045',22,'2026-12-29T04:50:26.427Z','inbox_posted','{"id": "i.a5d2dd8abd", "agent_id": "a.0c519db045", "subject": "reply to r.f5bbafd833", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.f5bbafd833", "evidence_source": "request", "created_at": 1798519826.4272814, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(27,'a.0c519db045',23,'2026-12-29T04:50:26.427Z','request_reported','{"id": "r.f5bbafd833", "agent_id": "a.0c519db045", "asker_id": null, "subject": "why?", "message_id": "m.51582b8a5e", "created_at": 1798519826.4222682, "status": "done", "reply": "because", "replier_id": "a.0c519db045", "reason": null, "in_flight": "m.51582b8a5e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(28,'a.0c519db045',24,'2026-12-29T04:50:26.429Z','delivery_changed','{"message_id": "m.51582b8a5e", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(29,'a.0c519db045',25,'2026-12-29T04:50:26.430Z','turn_started','{}');
INSERT INTO "events" VALUES(30,'a.0c519db045',26,'2026-12-29T04:50:26.430Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(31,'a.0c519db045',27,'2026-12-29T04:50:26.431Z','turn_ended','{"activity": "done", "text": "replied", "source": "osc7501", "error": null}');
INSERT INTO "events" VALUES(32,'a.0c519db045',28,'2026-12-29T04:50:26.431Z','delivery_changed','{"message_id": "m.51582b8a5e", "event": "TurnEnded", "answer": "replied", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(33,'a.0c519db045',29,'2026-12-29T04:50:26.431Z','inbox_closed','{"id": "i.4df96a85d8", "evidence_id": "e.f60f13ffba", "status": "superseded"}');
INSERT INTO "events" VALUES(34,'a.0c519db045',30,'2026-12-29T04:50:26.431Z','inbox_posted','{"id": "i.d20e6ff8e3", "agent_id": "a.0c519db045", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.f153b898e8", "evidence_source": "osc7501", "created_at": 1798519826.4312613, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(35,'a.0c519db045',31,'2026-12-29T04:50:26.431Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(36,'a.a4cb87e572',5,'2026-12-29T04:50:26.436Z','inbox_posted','{"id": "i.c615c44c86", "agent_id": "a.a4cb87e572", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.d734e60bd5", "evidence_source": "notify", "created_at": 1798519826.4363987, "status": "open", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "question": null, "action": "deploy", "risk": "downtime", "expires_at": 1798519827.436198}');
INSERT INTO "events" VALUES(37,'',1,'2026-12-29T04:50:26.438Z','team_changed','{"name": "web", "member_ids": ["a.0c519db045", "a.a4cb87e572"]}');
INSERT INTO "events" VALUES(38,'',2,'2026-12-29T04:50:26.440Z','watchlist_changed','{"name": "mine", "member_ids": ["a.0c519db045"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
INSERT INTO "events" VALUES(39,'a.a4cb87e572',6,'2026-12-29T04:50:26.442Z','edge_added','{"watcher_id": "a.a4cb87e572", "target_id": "a.0c519db045", "quiet": true}');
INSERT INTO "events" VALUES(40,'run.7e8ec5581d',1,'2026-12-29T04:50:26.628Z','run_created','{"profile": "note", "scope": "{home}/shop", "agent": null}');
INSERT INTO "events" VALUES(41,'run.7e8ec5581d',2,'2026-12-29T04:50:26.628Z','profile_resolved','{"provider": "command", "model": null, "presentation": "background", "timeout": 1800.0}');
INSERT INTO "events" VALUES(42,'run.7e8ec5581d',3,'2026-12-29T04:50:26.628Z','workspace_initialized','{"workspace": "{home}/tw/state/sessions/main/runs/run.7e8ec5581d/workspace", "visible_roots": ["persist", "output"], "writable_roots": ["persist", "output"]}');
INSERT INTO "events" VALUES(43,'run.7e8ec5581d',4,'2026-12-29T04:50:26.699Z','tool_call_requested','{"call_id": "call.e0065a027d", "tool": "finish", "input": ""}');
INSERT INTO "events" VALUES(44,'run.7e8ec5581d',5,'2026-12-29T04:50:26.704Z','tool_call_completed','{"call_id": "call.e0065a027d", "tool": "finish", "is_error": false, "output": ""}');
INSERT INTO "events" VALUES(45,'run.7e8ec5581d',6,'2026-12-29T04:50:26.704Z','run_completed','{}');
INSERT INTO "events" VALUES(46,'auto.4c76f7ee7b',1,'2026-12-29T04:50:26.728Z','automation_started','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(47,'auto.4c76f7ee7b',2,'2026-12-29T04:50:26.729Z','step_started','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(48,'auto.4c76f7ee7b',3,'2026-12-29T04:50:26.736Z','step_completed','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(49,'auto.4c76f7ee7b',4,'2026-12-29T04:50:26.736Z','automation_completed','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(50,'',3,'2026-12-29T04:50:26.757Z','schedule_set','{"name": "nightly", "next_at": "2026-12-30T03:00:00+00:00"}');
INSERT INTO "events" VALUES(51,'',4,'2026-12-29T04:50:26.759Z','schedule_paused','{"name": "nightly", "next_at": null}');
INSERT INTO "events" VALUES(52,'a.0c519db045',32,'2026-12-29T04:50:26.761Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(53,'a.0c519db045',33,'2026-12-29T04:50:26.769Z','agent_paused','{"id": "a.0c519db045", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(54,'a.a4cb87e572',7,'2026-12-29T04:50:26.773Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(55,'a.a4cb87e572',8,'2026-12-29T04:50:26.782Z','agent_paused','{"id": "a.a4cb87e572", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "events" VALUES(56,'a.0c519db045',34,'2026-12-29T04:50:26.785Z','message_sent','{"id": "m.28fb028a3f", "agent_id": "a.0c519db045", "text": "second", "created_at": 1798519826.7850325, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "events" VALUES(57,'a.0c519db045',35,'2026-12-29T04:50:26.788Z','message_sent','{"id": "m.170cbde1ed", "agent_id": "a.0c519db045", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798519826.787957, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "events" VALUES(58,'a.a4cb87e572',9,'2026-12-29T04:50:27.437Z','inbox_closed','{"id": "i.c615c44c86", "evidence_id": "e.d734e60bd5", "status": "expired"}');
CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "agents" VALUES(1,'a.0c519db045','a.0c519db045',1,'{"id": "a.0c519db045", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
INSERT INTO "agents" VALUES(2,'a.a4cb87e572','a.a4cb87e572',1,'{"id": "a.a4cb87e572", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "cut": null, "passing_failures": 0, "failed_turn": null}');
CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'m.fdd0fedce2','a.0c519db045',0,'{"id": "m.fdd0fedce2", "agent_id": "a.0c519db045", "text": "first", "created_at": 1798519826.411202, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "the answer", "touched": true, "written": true, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "messages" VALUES(2,'m.51582b8a5e','a.0c519db045',0,'{"id": "m.51582b8a5e", "agent_id": "a.0c519db045", "text": "why?", "created_at": 1798519826.4222682, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "replied", "touched": true, "written": true, "label": null, "request_id": "r.f5bbafd833", "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "messages" VALUES(3,'m.28fb028a3f','a.0c519db045',1,'{"id": "m.28fb028a3f", "agent_id": "a.0c519db045", "text": "second", "created_at": 1798519826.7850325, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
INSERT INTO "messages" VALUES(4,'m.170cbde1ed','a.0c519db045',1,'{"id": "m.170cbde1ed", "agent_id": "a.0c519db045", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798519826.787957, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false}');
CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "inbox" VALUES(1,'i.4df96a85d8','a.0c519db045',0,'{"id": "i.4df96a85d8", "agent_id": "a.0c519db045", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.f60f13ffba", "evidence_source": "osc7501", "created_at": 1798519826.4174483, "status": "superseded", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(2,'i.a5d2dd8abd','a.0c519db045',1,'{"id": "i.a5d2dd8abd", "agent_id": "a.0c519db045", "subject": "reply to r.f5bbafd833", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.f5bbafd833", "evidence_source": "request", "created_at": 1798519826.4272814, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(3,'i.d20e6ff8e3','a.0c519db045',1,'{"id": "i.d20e6ff8e3", "agent_id": "a.0c519db045", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.f153b898e8", "evidence_source": "osc7501", "created_at": 1798519826.4312613, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "question": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(4,'i.c615c44c86','a.a4cb87e572',0,'{"id": "i.c615c44c86", "agent_id": "a.a4cb87e572", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.d734e60bd5", "evidence_source": "notify", "created_at": 1798519826.4363987, "status": "expired", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "question": null, "action": "deploy", "risk": "downtime", "expires_at": 1798519827.436198}');
CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "secrets" VALUES(1,'a.0c519db045','a.0c519db045',1,'{"agent_id": "a.0c519db045", "token": "c795a1336a237777555ff50bc7b57ef5", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(2,'a.a4cb87e572','a.a4cb87e572',1,'{"agent_id": "a.a4cb87e572", "token": "9fb9e4f2260cf217cedbe4c0540078c6", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(3,'auto.4c76f7ee7b','auto.4c76f7ee7b',0,'{"agent_id": "auto.4c76f7ee7b", "token": "", "environment": {}}');
INSERT INTO "secrets" VALUES(4,'s.028c37d2fc','s.028c37d2fc',0,'{"agent_id": "s.028c37d2fc", "token": "", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
CREATE TABLE requests (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "requests" VALUES(1,'r.f5bbafd833','a.0c519db045',0,'{"id": "r.f5bbafd833", "agent_id": "a.0c519db045", "asker_id": null, "subject": "why?", "message_id": "m.51582b8a5e", "created_at": 1798519826.4222682, "status": "done", "reply": "because", "replier_id": "a.0c519db045", "reason": null, "in_flight": "m.51582b8a5e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
CREATE TABLE teams (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "teams" VALUES(1,'web','',1,'{"name": "web", "member_ids": ["a.0c519db045", "a.a4cb87e572"]}');
CREATE TABLE links (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE edges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "edges" VALUES(1,'a.a4cb87e572>a.0c519db045','a.a4cb87e572',1,'{"watcher_id": "a.a4cb87e572", "target_id": "a.0c519db045", "quiet": true}');
CREATE TABLE watchlists (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "watchlists" VALUES(1,'mine','',1,'{"name": "mine", "member_ids": ["a.0c519db045"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
CREATE TABLE usage (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE progress (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "progress" VALUES(1,'a.0c519db045','a.0c519db045',0,'{"agent_id": "a.0c519db045", "pid": 17827, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798519826.7614954}, "turn": null, "offset": 162, "hooks": [], "memory": {}}');
INSERT INTO "progress" VALUES(2,'a.a4cb87e572','a.a4cb87e572',0,'{"agent_id": "a.a4cb87e572", "pid": 17835, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798519826.7730691}, "turn": null, "offset": 32, "hooks": [], "memory": {}}');
CREATE TABLE transcripts (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE spend (
        hour TEXT, agent_id TEXT, model TEXT, effort TEXT,
        calls INTEGER, unpriced INTEGER, picodollars INTEGER,
        uncached INTEGER, cached INTEGER, cache_written INTEGER, output INTEGER,
        PRIMARY KEY (hour, agent_id, model, effort)
    ) WITHOUT ROWID;
CREATE TABLE counts (
        agent_id TEXT, kind TEXT, name TEXT, count INTEGER, PRIMARY KEY (agent_id, kind, name)
    ) WITHOUT ROWID;
INSERT INTO "counts" VALUES('a.0c519db045','turn_ended','',2);
INSERT INTO "counts" VALUES('a.0c519db045','turn_started','',2);
CREATE TABLE captured (key TEXT, agent_id TEXT, at REAL, PRIMARY KEY (key, agent_id)) WITHOUT ROWID;
CREATE TABLE runs (  -- a run's events have its id for their agent_id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "runs" VALUES(1,'run.7e8ec5581d','',0,'{"view": {"run_id": "run.7e8ec5581d", "state": "completed", "profile": "note", "provider": "command", "presentation": "background", "scope": "{home}/shop", "agent": null, "commits": 0, "error": null, "rolled_back": false, "created_at": "2026-12-29T04:50:26.446Z", "ended_at": "2026-12-29T04:50:26.704Z", "workspace": "{home}/tw/state/sessions/main/runs/run.7e8ec5581d/workspace", "memory": "{home}/tw/state/memory/projects/shop-9baf591eb0750e6e/current/persist"}, "token": "5c3b78c5d7a0e94db11764d3e1c8f1a9", "writes_back": true, "is_deleted": false}');
CREATE TABLE comments (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE automations (  -- agent_id is the plan's id; events have the run's id for theirs
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "automations" VALUES(1,'auto.4c76f7ee7b','274b6ec80363d2901a1a830fd9bc83537ceb88a760f322e04d264ce9b65f999d',0,'{"summary": {"run_id": "auto.4c76f7ee7b", "state": "completed", "name": "flow", "directory": "{home}/shop", "schedule": null, "error": null, "created_at": "2026-12-29T04:50:26.728Z", "ended_at": "2026-12-29T04:50:26.736Z"}, "created_at": 1798519826.7284234, "plan_id": "274b6ec80363d2901a1a830fd9bc83537ceb88a760f322e04d264ce9b65f999d", "inputs": {}, "agents": {}, "is_open": false}');
CREATE TABLE steps (  -- agent_id is the run's id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "steps" VALUES(1,'auto.4c76f7ee7b greet','auto.4c76f7ee7b',0,'{"path": "greet", "view": {"state": "completed", "output": "hello", "truncated": false, "error": null, "kind": "shell", "needs": [], "parent": null, "attempts": 1, "started_at": "2026-12-29T04:50:26.729Z", "ended_at": "2026-12-29T04:50:26.736Z", "prompt": null, "decided_by": null, "agent": null, "directory": null, "request_id": null, "run_id": null}, "may_fail": false, "began": 1798519826.7289996, "retried": 0, "rounds_spent": 0, "cause": null, "standing_request": null}');
CREATE TABLE plans (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "plans" VALUES(1,'274b6ec80363d2901a1a830fd9bc83537ceb88a760f322e04d264ce9b65f999d','',0,'{"first": "{home}/tw/automations/flow.toml", "blueprints": {"{home}/tw/automations/flow.toml": {"name": "flow", "steps": {"greet": {"kind": "shell", "run": "printf hello"}}}}}');
CREATE TABLE kept (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE schedules (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "schedules" VALUES(1,'s.028c37d2fc','',1,'{"id": "s.028c37d2fc", "view": {"name": "nightly", "blueprint": "flow", "state": "paused", "next_at": null, "cron": "0 3 * * *", "every": null, "at": null, "zone": "UTC", "missed": "skip", "overlap": "skip", "inputs": {}, "directory": "{home}/shop", "queued": 0, "skipped": 0, "last_run": null}, "anchor": 1798519826.7460728, "due": null}');
CREATE TABLE accounts (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE gauges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE INDEX messages_by_agent ON messages (agent_id);
CREATE INDEX open_messages ON messages (n) WHERE is_open;
CREATE INDEX open_inbox ON inbox (n) WHERE is_open;
CREATE INDEX usage_by_agent ON usage (agent_id);
CREATE INDEX open_requests ON requests (n) WHERE is_open;
CREATE INDEX open_transcripts ON transcripts (n) WHERE is_open;
CREATE INDEX events_by_time ON events (agent_id, at);
CREATE INDEX events_by_sender ON events (
        coalesce(json_extract(payload, '$.sender_id'), json_extract(payload, '$.asker_id')), at
    ) WHERE kind IN ('message_sent', 'request_settled');
CREATE TRIGGER spend_added AFTER INSERT ON usage BEGIN 
        INSERT INTO spend
        SELECT '', new.agent_id, json_extract(new.record, '$.call.model'), coalesce(json_extract(new.record, '$.call.effort'), ''),
            1, (json_extract(new.record, '$.picodollars') IS NULL), coalesce(json_extract(new.record, '$.picodollars'), 0), json_extract(new.record, '$.call.uncached'), json_extract(new.record, '$.call.cached'), json_extract(new.record, '$.call.cache_written'), json_extract(new.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output;
        INSERT INTO spend
        SELECT strftime('%Y-%m-%dT%H', json_extract(new.record, '$.call.at'), 'unixepoch'), new.agent_id, json_extract(new.record, '$.call.model'), coalesce(json_extract(new.record, '$.call.effort'), ''),
            1, (json_extract(new.record, '$.picodollars') IS NULL), coalesce(json_extract(new.record, '$.picodollars'), 0), json_extract(new.record, '$.call.uncached'), json_extract(new.record, '$.call.cached'), json_extract(new.record, '$.call.cache_written'), json_extract(new.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output; END;
CREATE TRIGGER spend_corrected AFTER UPDATE ON usage BEGIN
        
        INSERT INTO spend
        SELECT '', old.agent_id, json_extract(old.record, '$.call.model'), coalesce(json_extract(old.record, '$.call.effort'), ''),
            -1, -(json_extract(old.record, '$.picodollars') IS NULL), -coalesce(json_extract(old.record, '$.picodollars'), 0), -json_extract(old.record, '$.call.uncached'), -json_extract(old.record, '$.call.cached'), -json_extract(old.record, '$.call.cache_written'), -json_extract(old.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output;
        INSERT INTO spend
        SELECT strftime('%Y-%m-%dT%H', json_extract(old.record, '$.call.at'), 'unixepoch'), old.agent_id, json_extract(old.record, '$.call.model'), coalesce(json_extract(old.record, '$.call.effort'), ''),
            -1, -(json_extract(old.record, '$.picodollars') IS NULL), -coalesce(json_extract(old.record, '$.picodollars'), 0), -json_extract(old.record, '$.call.uncached'), -json_extract(old.record, '$.call.cached'), -json_extract(old.record, '$.call.cache_written'), -json_extract(old.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output; 
        INSERT INTO spend
        SELECT '', new.agent_id, json_extract(new.record, '$.call.model'), coalesce(json_extract(new.record, '$.call.effort'), ''),
            1, (json_extract(new.record, '$.picodollars') IS NULL), coalesce(json_extract(new.record, '$.picodollars'), 0), json_extract(new.record, '$.call.uncached'), json_extract(new.record, '$.call.cached'), json_extract(new.record, '$.call.cache_written'), json_extract(new.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output;
        INSERT INTO spend
        SELECT strftime('%Y-%m-%dT%H', json_extract(new.record, '$.call.at'), 'unixepoch'), new.agent_id, json_extract(new.record, '$.call.model'), coalesce(json_extract(new.record, '$.call.effort'), ''),
            1, (json_extract(new.record, '$.picodollars') IS NULL), coalesce(json_extract(new.record, '$.picodollars'), 0), json_extract(new.record, '$.call.uncached'), json_extract(new.record, '$.call.cached'), json_extract(new.record, '$.call.cache_written'), json_extract(new.record, '$.call.output')
         WHERE true
        ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, unpriced = unpriced + excluded.unpriced, picodollars = picodollars + excluded.picodollars, uncached = uncached + excluded.uncached, cached = cached + excluded.cached, cache_written = cache_written + excluded.cache_written, output = output + excluded.output;
    END;
CREATE TRIGGER counted AFTER INSERT ON events
    WHEN new.kind IN ('turn_started', 'tool_started', 'rows_skipped', 'usage_gap')
        OR new.kind = 'turn_ended' AND json_extract(new.payload, '$.activity') = 'done'
            AND json_extract(new.payload, '$.text') IS NOT NULL
    BEGIN
        INSERT INTO counts VALUES (
            new.agent_id, new.kind, coalesce(json_extract(new.payload, '$.name'), ''),
            coalesce(json_extract(new.payload, '$.count'), 1)
        ) ON CONFLICT DO UPDATE SET count = count + excluded.count;
    END;
CREATE TRIGGER entry_captured AFTER INSERT ON events WHEN new.kind IN (
        'assistant_said', 'assistant_reasoned', 'tool_started', 'tool_ended', 'model_called', 'usage_gap'
    ) BEGIN
        INSERT OR IGNORE INTO captured VALUES (new.kind || ' ' || coalesce(json_extract(new.payload, '$.id'), json_extract(new.payload, '$.call.id')), new.agent_id, coalesce(json_extract(new.payload, '$.at'), json_extract(new.payload, '$.call.at')));
    END;
CREATE VIEW searched AS
        SELECT id, substr(coalesce(json_extract(events.payload, '$.text'), json_extract(events.payload, '$.input'), json_extract(events.payload, '$.output'), json_extract(events.payload, '$.reply'), json_extract(events.payload, '$.title') || char(10) || json_extract(events.payload, '$.body') || char(10) || coalesce(json_extract(events.payload, '$.action'), '') || char(10) || coalesce(json_extract(events.payload, '$.risk'), '')), 1, 100000) AS text, substr(agent_id, 3) AS agent
        FROM events WHERE (events.kind IN (
        'message_sent', 'prompt_taken', 'turn_ended', 'assistant_said', 'assistant_reasoned', 'tool_started',
        'tool_ended', 'request_settled', 'delivery_changed'
    ) OR events.kind = 'inbox_posted' AND json_extract(events.payload, '$.kind') IN ('approval', 'update'))
    AND substr(coalesce(json_extract(events.payload, '$.text'), json_extract(events.payload, '$.input'), json_extract(events.payload, '$.output'), json_extract(events.payload, '$.reply'), json_extract(events.payload, '$.title') || char(10) || json_extract(events.payload, '$.body') || char(10) || coalesce(json_extract(events.payload, '$.action'), '') || char(10) || coalesce(json_extract(events.payload, '$.risk'), '')), 1, 100000) IS NOT NULL;
CREATE VIRTUAL TABLE search USING fts5 (
        text, agent, content = searched, content_rowid = id, tokenize = 'unicode61 remove_diacritics 2'
    );
CREATE TRIGGER text_added AFTER INSERT ON events WHEN (new.kind IN (
        'message_sent', 'prompt_taken', 'turn_ended', 'assistant_said', 'assistant_reasoned', 'tool_started',
        'tool_ended', 'request_settled', 'delivery_changed'
    ) OR new.kind = 'inbox_posted' AND json_extract(new.payload, '$.kind') IN ('approval', 'update'))
    AND substr(coalesce(json_extract(new.payload, '$.text'), json_extract(new.payload, '$.input'), json_extract(new.payload, '$.output'), json_extract(new.payload, '$.reply'), json_extract(new.payload, '$.title') || char(10) || json_extract(new.payload, '$.body') || char(10) || coalesce(json_extract(new.payload, '$.action'), '') || char(10) || coalesce(json_extract(new.payload, '$.risk'), '')), 1, 100000) IS NOT NULL BEGIN
        INSERT INTO search (rowid, text, agent) VALUES (new.id, substr(coalesce(json_extract(new.payload, '$.text'), json_extract(new.payload, '$.input'), json_extract(new.payload, '$.output'), json_extract(new.payload, '$.reply'), json_extract(new.payload, '$.title') || char(10) || json_extract(new.payload, '$.body') || char(10) || coalesce(json_extract(new.payload, '$.action'), '') || char(10) || coalesce(json_extract(new.payload, '$.risk'), '')), 1, 100000), substr(new.agent_id, 3));
    END;
CREATE TRIGGER text_removed AFTER DELETE ON events WHEN (old.kind IN (
        'message_sent', 'prompt_taken', 'turn_ended', 'assistant_said', 'assistant_reasoned', 'tool_started',
        'tool_ended', 'request_settled', 'delivery_changed'
    ) OR old.kind = 'inbox_posted' AND json_extract(old.payload, '$.kind') IN ('approval', 'update'))
    AND substr(coalesce(json_extract(old.payload, '$.text'), json_extract(old.payload, '$.input'), json_extract(old.payload, '$.output'), json_extract(old.payload, '$.reply'), json_extract(old.payload, '$.title') || char(10) || json_extract(old.payload, '$.body') || char(10) || coalesce(json_extract(old.payload, '$.action'), '') || char(10) || coalesce(json_extract(old.payload, '$.risk'), '')), 1, 100000) IS NOT NULL BEGIN 
    INSERT INTO search (search, rowid, text, agent)
        VALUES ('delete', old.id, substr(coalesce(json_extract(old.payload, '$.text'), json_extract(old.payload, '$.input'), json_extract(old.payload, '$.output'), json_extract(old.payload, '$.reply'), json_extract(old.payload, '$.title') || char(10) || json_extract(old.payload, '$.body') || char(10) || coalesce(json_extract(old.payload, '$.action'), '') || char(10) || coalesce(json_extract(old.payload, '$.risk'), '')), 1, 100000), substr(old.agent_id, 3));
 END;
CREATE TRIGGER text_pruned AFTER UPDATE OF kind ON events WHEN (old.kind IN (
        'message_sent', 'prompt_taken', 'turn_ended', 'assistant_said', 'assistant_reasoned', 'tool_started',
        'tool_ended', 'request_settled', 'delivery_changed'
    ) OR old.kind = 'inbox_posted' AND json_extract(old.payload, '$.kind') IN ('approval', 'update'))
    AND substr(coalesce(json_extract(old.payload, '$.text'), json_extract(old.payload, '$.input'), json_extract(old.payload, '$.output'), json_extract(old.payload, '$.reply'), json_extract(old.payload, '$.title') || char(10) || json_extract(old.payload, '$.body') || char(10) || coalesce(json_extract(old.payload, '$.action'), '') || char(10) || coalesce(json_extract(old.payload, '$.risk'), '')), 1, 100000) IS NOT NULL
    BEGIN 
    INSERT INTO search (search, rowid, text, agent)
        VALUES ('delete', old.id, substr(coalesce(json_extract(old.payload, '$.text'), json_extract(old.payload, '$.input'), json_extract(old.payload, '$.output'), json_extract(old.payload, '$.reply'), json_extract(old.payload, '$.title') || char(10) || json_extract(old.payload, '$.body') || char(10) || coalesce(json_extract(old.payload, '$.action'), '') || char(10) || coalesce(json_extract(old.payload, '$.risk'), '')), 1, 100000), substr(old.agent_id, 3));
 END;
CREATE INDEX steps_by_run ON steps (agent_id);
INSERT INTO search (search) VALUES ('rebuild');
PRAGMA user_version = 7;

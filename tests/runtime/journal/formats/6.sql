CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
INSERT INTO "events" VALUES(1,'a.49057c2146',1,'2026-12-27T10:10:30.227Z','agent_created','{"id": "a.49057c2146", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(2,'a.49057c2146',2,'2026-12-27T10:10:30.228Z','agent_launched','{"id": "a.49057c2146", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(3,'a.49057c2146',3,'2026-12-27T10:10:30.229Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(4,'a.49057c2146',4,'2026-12-27T10:10:30.290Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(5,'a.d13b0cfe0d',1,'2026-12-27T10:10:30.316Z','agent_created','{"id": "a.d13b0cfe0d", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(6,'a.d13b0cfe0d',2,'2026-12-27T10:10:30.317Z','agent_launched','{"id": "a.d13b0cfe0d", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(7,'a.d13b0cfe0d',3,'2026-12-27T10:10:30.318Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(8,'a.d13b0cfe0d',4,'2026-12-27T10:10:30.324Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(9,'a.49057c2146',5,'2026-12-27T10:10:30.330Z','message_sent','{"id": "m.1623151fe9", "agent_id": "a.49057c2146", "text": "first", "created_at": 1798366230.3295803, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(10,'a.49057c2146',6,'2026-12-27T10:10:30.331Z','delivery_changed','{"message_id": "m.1623151fe9", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(11,'a.49057c2146',7,'2026-12-27T10:10:30.333Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(12,'a.49057c2146',8,'2026-12-27T10:10:30.334Z','delivery_changed','{"message_id": "m.1623151fe9", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(13,'a.49057c2146',9,'2026-12-27T10:10:30.339Z','delivery_changed','{"message_id": "m.1623151fe9", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(14,'a.49057c2146',10,'2026-12-27T10:10:30.340Z','turn_started','{}');
INSERT INTO "events" VALUES(15,'a.49057c2146',11,'2026-12-27T10:10:30.340Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(16,'a.49057c2146',12,'2026-12-27T10:10:30.340Z','turn_ended','{"activity": "done", "text": "the answer", "source": "osc7501"}');
INSERT INTO "events" VALUES(17,'a.49057c2146',13,'2026-12-27T10:10:30.340Z','delivery_changed','{"message_id": "m.1623151fe9", "event": "TurnEnded", "answer": "the answer", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(18,'a.49057c2146',14,'2026-12-27T10:10:30.340Z','inbox_posted','{"id": "i.11ac01edc5", "agent_id": "a.49057c2146", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.6515602645", "evidence_source": "osc7501", "created_at": 1798366230.3408306, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(19,'a.49057c2146',15,'2026-12-27T10:10:30.343Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(20,'a.49057c2146',16,'2026-12-27T10:10:30.364Z','request_made','{"id": "r.5a2a23e40b", "agent_id": "a.49057c2146", "asker_id": null, "subject": "why?", "message_id": "m.f40afb959e", "created_at": 1798366230.363468, "status": "pending", "reply": null, "replier_id": null, "reason": null, "in_flight": "m.f40afb959e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(21,'a.49057c2146',17,'2026-12-27T10:10:30.364Z','message_sent','{"id": "m.f40afb959e", "agent_id": "a.49057c2146", "text": "why?", "created_at": 1798366230.363468, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": "r.5a2a23e40b", "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(22,'a.49057c2146',18,'2026-12-27T10:10:30.366Z','delivery_changed','{"message_id": "m.f40afb959e", "event": "Began", "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(23,'a.49057c2146',19,'2026-12-27T10:10:30.368Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(24,'a.49057c2146',20,'2026-12-27T10:10:30.368Z','delivery_changed','{"message_id": "m.f40afb959e", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(25,'a.49057c2146',21,'2026-12-27T10:10:30.376Z','request_settled','{"id": "r.5a2a23e40b", "agent_id": "a.49057c2146", "asker_id": null, "subject": "why?", "message_id": "m.f40afb959e", "created_at": 1798366230.363468, "status": "done", "reply": "because", "replier_id": "a.49057c2146", "reason": null, "in_flight": "m.f40afb959e", "ignored": 0, "undelivered": false, "unreported": true, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(26,'a.49057c2146',22,'2026-12-27T10:10:30.376Z','inbox_posted','{"id": "i.f58d5a202e", "agent_id": "a.49057c2146", "subject": "reply to r.5a2a23e40b", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.5a2a23e40b", "evidence_source": "request", "created_at": 1798366230.3769267, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(27,'a.49057c2146',23,'2026-12-27T10:10:30.377Z','request_reported','{"id": "r.5a2a23e40b", "agent_id": "a.49057c2146", "asker_id": null, "subject": "why?", "message_id": "m.f40afb959e", "created_at": 1798366230.363468, "status": "done", "reply": "because", "replier_id": "a.49057c2146", "reason": null, "in_flight": "m.f40afb959e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(28,'a.49057c2146',24,'2026-12-27T10:10:30.384Z','delivery_changed','{"message_id": "m.f40afb959e", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(29,'a.49057c2146',25,'2026-12-27T10:10:30.384Z','turn_started','{}');
INSERT INTO "events" VALUES(30,'a.49057c2146',26,'2026-12-27T10:10:30.384Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(31,'a.49057c2146',27,'2026-12-27T10:10:30.384Z','turn_ended','{"activity": "done", "text": "replied", "source": "osc7501"}');
INSERT INTO "events" VALUES(32,'a.49057c2146',28,'2026-12-27T10:10:30.384Z','delivery_changed','{"message_id": "m.f40afb959e", "event": "TurnEnded", "answer": "replied", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(33,'a.49057c2146',29,'2026-12-27T10:10:30.384Z','inbox_closed','{"id": "i.11ac01edc5", "evidence_id": "e.6515602645", "status": "superseded"}');
INSERT INTO "events" VALUES(34,'a.49057c2146',30,'2026-12-27T10:10:30.384Z','inbox_posted','{"id": "i.f98fecf30c", "agent_id": "a.49057c2146", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.8acf2bb854", "evidence_source": "osc7501", "created_at": 1798366230.3848994, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "events" VALUES(35,'a.49057c2146',31,'2026-12-27T10:10:30.385Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(36,'a.d13b0cfe0d',5,'2026-12-27T10:10:30.395Z','inbox_posted','{"id": "i.98f38eb86d", "agent_id": "a.d13b0cfe0d", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.81f8153fa4", "evidence_source": "notify", "created_at": 1798366230.3953052, "status": "open", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "action": "deploy", "risk": "downtime", "expires_at": 1798366231.3944097}');
INSERT INTO "events" VALUES(37,'',1,'2026-12-27T10:10:30.400Z','team_changed','{"name": "web", "member_ids": ["a.49057c2146", "a.d13b0cfe0d"]}');
INSERT INTO "events" VALUES(38,'',2,'2026-12-27T10:10:30.404Z','watchlist_changed','{"name": "mine", "member_ids": ["a.49057c2146"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
INSERT INTO "events" VALUES(39,'a.d13b0cfe0d',6,'2026-12-27T10:10:30.409Z','edge_added','{"watcher_id": "a.d13b0cfe0d", "target_id": "a.49057c2146", "quiet": true}');
INSERT INTO "events" VALUES(40,'run.7ccb6a9b0d',1,'2026-12-27T10:10:30.660Z','run_created','{"profile": "note", "scope": "{home}/shop", "agent": null}');
INSERT INTO "events" VALUES(41,'run.7ccb6a9b0d',2,'2026-12-27T10:10:30.660Z','profile_resolved','{"provider": "command", "model": null, "presentation": "background", "timeout": 1800.0}');
INSERT INTO "events" VALUES(42,'run.7ccb6a9b0d',3,'2026-12-27T10:10:30.660Z','workspace_initialized','{"workspace": "{home}/tw/state/sessions/main/runs/run.7ccb6a9b0d/workspace", "visible_roots": ["persist", "output"], "writable_roots": ["persist", "output"]}');
INSERT INTO "events" VALUES(43,'run.7ccb6a9b0d',4,'2026-12-27T10:10:30.753Z','tool_call_requested','{"call_id": "call.e0fbbae07c", "tool": "finish", "input": ""}');
INSERT INTO "events" VALUES(44,'run.7ccb6a9b0d',5,'2026-12-27T10:10:30.758Z','tool_call_completed','{"call_id": "call.e0fbbae07c", "tool": "finish", "is_error": false, "output": ""}');
INSERT INTO "events" VALUES(45,'run.7ccb6a9b0d',6,'2026-12-27T10:10:30.758Z','run_completed','{}');
INSERT INTO "events" VALUES(46,'auto.08913cab98',1,'2026-12-27T10:10:30.764Z','automation_started','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(47,'auto.08913cab98',2,'2026-12-27T10:10:30.765Z','step_started','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(48,'auto.08913cab98',3,'2026-12-27T10:10:30.770Z','step_completed','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(49,'auto.08913cab98',4,'2026-12-27T10:10:30.772Z','automation_completed','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(50,'',3,'2026-12-27T10:10:30.794Z','schedule_set','{"name": "nightly", "next_at": "2026-12-28T03:00:00+00:00"}');
INSERT INTO "events" VALUES(51,'',4,'2026-12-27T10:10:30.808Z','schedule_paused','{"name": "nightly", "next_at": null}');
INSERT INTO "events" VALUES(52,'a.49057c2146',32,'2026-12-27T10:10:30.817Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(53,'a.49057c2146',33,'2026-12-27T10:10:30.828Z','agent_paused','{"id": "a.49057c2146", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(54,'a.d13b0cfe0d',7,'2026-12-27T10:10:30.835Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(55,'a.d13b0cfe0d',8,'2026-12-27T10:10:30.845Z','agent_paused','{"id": "a.d13b0cfe0d", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "events" VALUES(56,'a.49057c2146',34,'2026-12-27T10:10:30.859Z','message_sent','{"id": "m.5e792c6fb1", "agent_id": "a.49057c2146", "text": "second", "created_at": 1798366230.859482, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(57,'a.49057c2146',35,'2026-12-27T10:10:30.864Z','message_sent','{"id": "m.6988e7768e", "agent_id": "a.49057c2146", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798366230.864433, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "events" VALUES(58,'a.d13b0cfe0d',9,'2026-12-27T10:10:31.396Z','inbox_closed','{"id": "i.98f38eb86d", "evidence_id": "e.81f8153fa4", "status": "expired"}');
CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "agents" VALUES(1,'a.49057c2146','a.49057c2146',1,'{"id": "a.49057c2146", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
INSERT INTO "agents" VALUES(2,'a.d13b0cfe0d','a.d13b0cfe0d',1,'{"id": "a.d13b0cfe0d", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null}');
CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'m.1623151fe9','a.49057c2146',0,'{"id": "m.1623151fe9", "agent_id": "a.49057c2146", "text": "first", "created_at": 1798366230.3295803, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "the answer", "touched": true, "written": true, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(2,'m.f40afb959e','a.49057c2146',0,'{"id": "m.f40afb959e", "agent_id": "a.49057c2146", "text": "why?", "created_at": 1798366230.363468, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "replied", "touched": true, "written": true, "label": null, "request_id": "r.5a2a23e40b", "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(3,'m.5e792c6fb1','a.49057c2146',1,'{"id": "m.5e792c6fb1", "agent_id": "a.49057c2146", "text": "second", "created_at": 1798366230.859482, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1, "fingerprint": null, "news": {}, "round": 0}');
INSERT INTO "messages" VALUES(4,'m.6988e7768e','a.49057c2146',1,'{"id": "m.6988e7768e", "agent_id": "a.49057c2146", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798366230.864433, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2, "fingerprint": null, "news": {}, "round": 0}');
CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "inbox" VALUES(1,'i.11ac01edc5','a.49057c2146',0,'{"id": "i.11ac01edc5", "agent_id": "a.49057c2146", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.6515602645", "evidence_source": "osc7501", "created_at": 1798366230.3408306, "status": "superseded", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(2,'i.f58d5a202e','a.49057c2146',1,'{"id": "i.f58d5a202e", "agent_id": "a.49057c2146", "subject": "reply to r.5a2a23e40b", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.5a2a23e40b", "evidence_source": "request", "created_at": 1798366230.3769267, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(3,'i.f98fecf30c','a.49057c2146',1,'{"id": "i.f98fecf30c", "agent_id": "a.49057c2146", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.8acf2bb854", "evidence_source": "osc7501", "created_at": 1798366230.3848994, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "action": null, "risk": null, "expires_at": null}');
INSERT INTO "inbox" VALUES(4,'i.98f38eb86d','a.d13b0cfe0d',0,'{"id": "i.98f38eb86d", "agent_id": "a.d13b0cfe0d", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.81f8153fa4", "evidence_source": "notify", "created_at": 1798366230.3953052, "status": "expired", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "action": "deploy", "risk": "downtime", "expires_at": 1798366231.3944097}');
CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "secrets" VALUES(1,'a.49057c2146','a.49057c2146',1,'{"agent_id": "a.49057c2146", "token": "48eb121c2bb922bfe1aa6e31e412125c", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(2,'a.d13b0cfe0d','a.d13b0cfe0d',1,'{"agent_id": "a.d13b0cfe0d", "token": "b901dc637208186b54224e805de87093", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(3,'auto.08913cab98','auto.08913cab98',0,'{"agent_id": "auto.08913cab98", "token": "", "environment": {}}');
INSERT INTO "secrets" VALUES(4,'s.8d3ac9dfec','s.8d3ac9dfec',0,'{"agent_id": "s.8d3ac9dfec", "token": "", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
CREATE TABLE requests (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "requests" VALUES(1,'r.5a2a23e40b','a.49057c2146',0,'{"id": "r.5a2a23e40b", "agent_id": "a.49057c2146", "asker_id": null, "subject": "why?", "message_id": "m.f40afb959e", "created_at": 1798366230.363468, "status": "done", "reply": "because", "replier_id": "a.49057c2146", "reason": null, "in_flight": "m.f40afb959e", "ignored": 0, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
CREATE TABLE teams (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "teams" VALUES(1,'web','',1,'{"name": "web", "member_ids": ["a.49057c2146", "a.d13b0cfe0d"]}');
CREATE TABLE links (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE edges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "edges" VALUES(1,'a.d13b0cfe0d>a.49057c2146','a.d13b0cfe0d',1,'{"watcher_id": "a.d13b0cfe0d", "target_id": "a.49057c2146", "quiet": true}');
CREATE TABLE watchlists (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "watchlists" VALUES(1,'mine','',1,'{"name": "mine", "member_ids": ["a.49057c2146"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
CREATE TABLE usage (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE progress (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "progress" VALUES(1,'a.49057c2146','a.49057c2146',0,'{"agent_id": "a.49057c2146", "pid": 25208, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798366230.8170838}, "turn": null, "offset": 162, "hooks": [], "memory": {}}');
INSERT INTO "progress" VALUES(2,'a.d13b0cfe0d','a.d13b0cfe0d',0,'{"agent_id": "a.d13b0cfe0d", "pid": 25213, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798366230.835224}, "turn": null, "offset": 32, "hooks": [], "memory": {}}');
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
INSERT INTO "counts" VALUES('a.49057c2146','turn_ended','',2);
INSERT INTO "counts" VALUES('a.49057c2146','turn_started','',2);
CREATE TABLE captured (key TEXT, agent_id TEXT, at REAL, PRIMARY KEY (key, agent_id)) WITHOUT ROWID;
CREATE TABLE runs (  -- a run's events have its id for their agent_id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "runs" VALUES(1,'run.7ccb6a9b0d','',0,'{"view": {"run_id": "run.7ccb6a9b0d", "state": "completed", "profile": "note", "provider": "command", "presentation": "background", "scope": "{home}/shop", "agent": null, "commits": 0, "error": null, "rolled_back": false, "created_at": "2026-12-27T10:10:30.421Z", "ended_at": "2026-12-27T10:10:30.758Z", "workspace": "{home}/tw/state/sessions/main/runs/run.7ccb6a9b0d/workspace", "memory": "{home}/tw/state/memory/projects/shop-bbfb9b4c6d65197a/current/persist"}, "token": "de6873954586bdaffc00a5a55a666d69", "writes_back": true, "is_deleted": false}');
CREATE TABLE comments (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE automations (  -- agent_id is the plan's id; events have the run's id for theirs
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "automations" VALUES(1,'auto.08913cab98','c3faa8aa4bcfad7c78f0d0d434aecd064baadaf1aba3022501a8e8315429b294',0,'{"summary": {"run_id": "auto.08913cab98", "state": "completed", "name": "flow", "directory": "{home}/shop", "schedule": null, "error": null, "created_at": "2026-12-27T10:10:30.764Z", "ended_at": "2026-12-27T10:10:30.772Z"}, "created_at": 1798366230.7646809, "plan_id": "c3faa8aa4bcfad7c78f0d0d434aecd064baadaf1aba3022501a8e8315429b294", "inputs": {}, "agents": {}, "is_open": false}');
CREATE TABLE steps (  -- agent_id is the run's id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "steps" VALUES(1,'auto.08913cab98 greet','auto.08913cab98',0,'{"path": "greet", "view": {"state": "completed", "output": "hello", "truncated": false, "error": null, "kind": "shell", "needs": [], "parent": null, "attempts": 1, "started_at": "2026-12-27T10:10:30.765Z", "ended_at": "2026-12-27T10:10:30.770Z", "prompt": null, "decided_by": null, "agent": null, "directory": null, "request_id": null, "run_id": null}, "may_fail": false, "began": 1798366230.765414, "retried": 0, "rounds_spent": 0, "cause": null}');
CREATE TABLE plans (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "plans" VALUES(1,'c3faa8aa4bcfad7c78f0d0d434aecd064baadaf1aba3022501a8e8315429b294','',0,'{"first": "{home}/tw/automations/flow.toml", "blueprints": {"{home}/tw/automations/flow.toml": {"name": "flow", "steps": {"greet": {"kind": "shell", "run": "printf hello"}}}}}');
CREATE TABLE kept (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE schedules (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "schedules" VALUES(1,'s.8d3ac9dfec','',1,'{"id": "s.8d3ac9dfec", "view": {"name": "nightly", "blueprint": "flow", "state": "paused", "next_at": null, "cron": "0 3 * * *", "every": null, "at": null, "zone": "UTC", "missed": "skip", "overlap": "skip", "inputs": {}, "directory": "{home}/shop", "queued": 0, "skipped": 0, "last_run": null}, "anchor": 1798366230.7797225, "due": null}');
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
PRAGMA user_version = 6;

CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
INSERT INTO "events" VALUES(1,'a.b31a202435',1,'2026-12-31T13:25:07.827Z','agent_created','{"id": "a.b31a202435", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(2,'a.b31a202435',2,'2026-12-31T13:25:07.828Z','agent_launched','{"id": "a.b31a202435", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(3,'a.b31a202435',3,'2026-12-31T13:25:07.828Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(4,'a.b31a202435',4,'2026-12-31T13:25:07.850Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(5,'a.91b0176cfe',1,'2026-12-31T13:25:07.872Z','agent_created','{"id": "a.91b0176cfe", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 0, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": null, "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(6,'a.91b0176cfe',2,'2026-12-31T13:25:07.873Z','agent_launched','{"id": "a.91b0176cfe", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(7,'a.91b0176cfe',3,'2026-12-31T13:25:07.874Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(8,'a.91b0176cfe',4,'2026-12-31T13:25:07.880Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:idle"}');
INSERT INTO "events" VALUES(9,'a.b31a202435',5,'2026-12-31T13:25:07.889Z','message_sent','{"id": "m.63e2998c0c", "agent_id": "a.b31a202435", "text": "first", "created_at": 1798723507.8877628, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "events" VALUES(10,'a.b31a202435',6,'2026-12-31T13:25:07.893Z','delivery_changed','{"message_id": "m.63e2998c0c", "event": "Began", "preface": [], "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(11,'a.b31a202435',7,'2026-12-31T13:25:07.894Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(12,'a.b31a202435',8,'2026-12-31T13:25:07.895Z','delivery_changed','{"message_id": "m.63e2998c0c", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(13,'a.b31a202435',9,'2026-12-31T13:25:07.898Z','arguments_used','{"id": "a.b31a202435", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "live", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": false, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(14,'a.b31a202435',10,'2026-12-31T13:25:07.898Z','delivery_changed','{"message_id": "m.63e2998c0c", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(15,'a.b31a202435',11,'2026-12-31T13:25:07.899Z','turn_started','{}');
INSERT INTO "events" VALUES(16,'a.b31a202435',12,'2026-12-31T13:25:07.899Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(17,'a.b31a202435',13,'2026-12-31T13:25:07.899Z','turn_ended','{"activity": "done", "text": "the answer", "source": "osc7501", "error": null}');
INSERT INTO "events" VALUES(18,'a.b31a202435',14,'2026-12-31T13:25:07.899Z','delivery_changed','{"message_id": "m.63e2998c0c", "event": "TurnEnded", "answer": "the answer", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(19,'a.b31a202435',15,'2026-12-31T13:25:07.899Z','inbox_posted','{"id": "i.19a2912c96", "agent_id": "a.b31a202435", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.668af60234", "evidence_source": "osc7501", "created_at": 1798723507.8995245, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "events" VALUES(20,'a.b31a202435',16,'2026-12-31T13:25:07.899Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(21,'a.b31a202435',17,'2026-12-31T13:25:07.904Z','request_made','{"id": "r.3ce55c35c7", "agent_id": "a.b31a202435", "asker_id": null, "subject": "why?", "message_id": "m.839b94d78c", "created_at": 1798723507.9045253, "status": "pending", "reply": null, "replier_id": null, "reason": null, "in_flight": "m.839b94d78c", "ignored": 0, "chat_answer": null, "reminded_answer": null, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(22,'a.b31a202435',18,'2026-12-31T13:25:07.904Z','message_sent','{"id": "m.839b94d78c", "agent_id": "a.b31a202435", "text": "why?", "created_at": 1798723507.9045253, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": "r.3ce55c35c7", "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "events" VALUES(23,'a.b31a202435',19,'2026-12-31T13:25:07.905Z','delivery_changed','{"message_id": "m.839b94d78c", "event": "Began", "preface": [], "state": "queued", "phase": "writing"}');
INSERT INTO "events" VALUES(24,'a.b31a202435',20,'2026-12-31T13:25:07.906Z','input_state','{"generation": 1, "state": "busy", "ready_evidence": null}');
INSERT INTO "events" VALUES(25,'a.b31a202435',21,'2026-12-31T13:25:07.906Z','delivery_changed','{"message_id": "m.839b94d78c", "event": "Written", "receipt_expected": true, "state": "submitted", "phase": "awaiting_receipt"}');
INSERT INTO "events" VALUES(26,'a.b31a202435',22,'2026-12-31T13:25:07.908Z','request_settled','{"id": "r.3ce55c35c7", "agent_id": "a.b31a202435", "asker_id": null, "subject": "why?", "message_id": "m.839b94d78c", "created_at": 1798723507.9045253, "status": "done", "reply": "because", "replier_id": "a.b31a202435", "reason": null, "in_flight": "m.839b94d78c", "ignored": 0, "chat_answer": null, "reminded_answer": null, "undelivered": false, "unreported": true, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(27,'a.b31a202435',23,'2026-12-31T13:25:07.909Z','inbox_posted','{"id": "i.1ef3780017", "agent_id": "a.b31a202435", "subject": "reply to r.3ce55c35c7", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.3ce55c35c7", "evidence_source": "request", "created_at": 1798723507.9089942, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "events" VALUES(28,'a.b31a202435',24,'2026-12-31T13:25:07.909Z','request_reported','{"id": "r.3ce55c35c7", "agent_id": "a.b31a202435", "asker_id": null, "subject": "why?", "message_id": "m.839b94d78c", "created_at": 1798723507.9045253, "status": "done", "reply": "because", "replier_id": "a.b31a202435", "reason": null, "in_flight": "m.839b94d78c", "ignored": 0, "chat_answer": null, "reminded_answer": null, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
INSERT INTO "events" VALUES(29,'a.b31a202435',25,'2026-12-31T13:25:07.911Z','delivery_changed','{"message_id": "m.839b94d78c", "event": "TurnStarted", "state": "provider_accepted", "phase": "in_turn"}');
INSERT INTO "events" VALUES(30,'a.b31a202435',26,'2026-12-31T13:25:07.911Z','turn_started','{}');
INSERT INTO "events" VALUES(31,'a.b31a202435',27,'2026-12-31T13:25:07.911Z','input_state','{"generation": 1, "state": "unknown", "ready_evidence": null}');
INSERT INTO "events" VALUES(32,'a.b31a202435',28,'2026-12-31T13:25:07.911Z','turn_ended','{"activity": "done", "text": "replied", "source": "osc7501", "error": null}');
INSERT INTO "events" VALUES(33,'a.b31a202435',29,'2026-12-31T13:25:07.911Z','delivery_changed','{"message_id": "m.839b94d78c", "event": "TurnEnded", "answer": "replied", "reason": null, "state": "provider_accepted", "phase": "finished"}');
INSERT INTO "events" VALUES(34,'a.b31a202435',30,'2026-12-31T13:25:07.911Z','inbox_closed','{"id": "i.19a2912c96", "evidence_id": "e.668af60234", "status": "superseded"}');
INSERT INTO "events" VALUES(35,'a.b31a202435',31,'2026-12-31T13:25:07.911Z','inbox_posted','{"id": "i.4c5d1f61c0", "agent_id": "a.b31a202435", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.2dc7305f19", "evidence_source": "osc7501", "created_at": 1798723507.9115784, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "events" VALUES(36,'a.b31a202435',32,'2026-12-31T13:25:07.911Z','input_state','{"generation": 1, "state": "ready", "ready_evidence": "osc7501:done"}');
INSERT INTO "events" VALUES(37,'a.91b0176cfe',5,'2026-12-31T13:25:07.916Z','inbox_posted','{"id": "i.7775e201bc", "agent_id": "a.91b0176cfe", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.00405eeb6e", "evidence_source": "notify", "created_at": 1798723507.9167247, "status": "open", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": "deploy", "risk": "downtime", "expires_at": 1798723508.9165428, "count": 1, "gathered": []}');
INSERT INTO "events" VALUES(38,'',1,'2026-12-31T13:25:07.919Z','team_changed','{"name": "web", "member_ids": ["a.b31a202435", "a.91b0176cfe"]}');
INSERT INTO "events" VALUES(39,'',2,'2026-12-31T13:25:07.921Z','watchlist_changed','{"name": "mine", "member_ids": ["a.b31a202435"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
INSERT INTO "events" VALUES(40,'a.91b0176cfe',6,'2026-12-31T13:25:07.923Z','edge_added','{"watcher_id": "a.91b0176cfe", "target_id": "a.b31a202435", "quiet": true}');
INSERT INTO "events" VALUES(41,'run.42743275e9',1,'2026-12-31T13:25:08.111Z','run_created','{"profile": "note", "scope": "{home}/shop", "agent": null}');
INSERT INTO "events" VALUES(42,'run.42743275e9',2,'2026-12-31T13:25:08.111Z','profile_resolved','{"provider": "command", "model": null, "presentation": "background", "timeout": 1800.0}');
INSERT INTO "events" VALUES(43,'run.42743275e9',3,'2026-12-31T13:25:08.111Z','workspace_initialized','{"workspace": "{home}/tw/state/sessions/main/runs/run.42743275e9/workspace", "visible_roots": ["persist", "output"], "writable_roots": ["persist", "output"]}');
INSERT INTO "events" VALUES(44,'run.42743275e9',4,'2026-12-31T13:25:08.181Z','tool_call_requested','{"call_id": "call.7a068edf75", "tool": "finish", "input": ""}');
INSERT INTO "events" VALUES(45,'run.42743275e9',5,'2026-12-31T13:25:08.187Z','tool_call_completed','{"call_id": "call.7a068edf75", "tool": "finish", "is_error": false, "output": ""}');
INSERT INTO "events" VALUES(46,'run.42743275e9',6,'2026-12-31T13:25:08.187Z','run_completed','{}');
INSERT INTO "events" VALUES(47,'auto.e6e55d911b',1,'2026-12-31T13:25:08.205Z','automation_started','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(48,'auto.e6e55d911b',2,'2026-12-31T13:25:08.206Z','step_started','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(49,'auto.e6e55d911b',3,'2026-12-31T13:25:08.215Z','step_completed','{"step": "greet", "error": null, "decided_by": null}');
INSERT INTO "events" VALUES(50,'auto.e6e55d911b',4,'2026-12-31T13:25:08.216Z','automation_completed','{"name": "flow", "error": null}');
INSERT INTO "events" VALUES(51,'',3,'2026-12-31T13:25:08.230Z','schedule_set','{"name": "nightly", "next_at": "2027-01-01T03:00:00+00:00"}');
INSERT INTO "events" VALUES(52,'',4,'2026-12-31T13:25:08.233Z','schedule_paused','{"name": "nightly", "next_at": null}');
INSERT INTO "events" VALUES(53,'a.b31a202435',33,'2026-12-31T13:25:08.236Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(54,'a.b31a202435',34,'2026-12-31T13:25:08.242Z','agent_paused','{"id": "a.b31a202435", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": false, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(55,'a.91b0176cfe',7,'2026-12-31T13:25:08.247Z','input_state','{"generation": 1, "state": "unavailable", "ready_evidence": null}');
INSERT INTO "events" VALUES(56,'a.91b0176cfe',8,'2026-12-31T13:25:08.252Z','agent_paused','{"id": "a.91b0176cfe", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "events" VALUES(57,'a.b31a202435',35,'2026-12-31T13:25:08.257Z','message_sent','{"id": "m.d97f134c18", "agent_id": "a.b31a202435", "text": "second", "created_at": 1798723508.2573228, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "events" VALUES(58,'a.b31a202435',36,'2026-12-31T13:25:08.260Z','message_sent','{"id": "m.b58ec0aa65", "agent_id": "a.b31a202435", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798723508.2604768, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2097152, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "events" VALUES(59,'a.91b0176cfe',9,'2026-12-31T13:25:08.917Z','inbox_closed','{"id": "i.7775e201bc", "evidence_id": "e.00405eeb6e", "status": "expired"}');
CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "agents" VALUES(1,'a.b31a202435','a.b31a202435',1,'{"id": "a.b31a202435", "name": "bot", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-bot/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 1, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": false, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
INSERT INTO "agents" VALUES(2,'a.91b0176cfe','a.91b0176cfe',1,'{"id": "a.91b0176cfe", "name": "amy", "provider": "command", "cwd": "{home}/shop", "args": ["{home}/puppet-amy/puppet"], "add_dirs": [], "model": null, "parent_id": null, "position": 2, "generation": 1, "lifecycle": "paused", "exit_code": null, "conversation_id": null, "launched_in": "{home}/shop", "was_cut_off": false, "transient": false, "deleted": false, "agent_class": null, "instructions": "", "skills": [], "spawned_by": null, "work": {"status": "unreported", "title": null}, "budget": null, "definition": null, "setup": null, "dismissed_dialog": null, "has_new_args": true, "last_directory": null, "mode": null, "switched_model": null, "cut": null, "passing_failures": 0, "failed_turn": null, "task": null, "ending": null, "failed_ending": null, "pull_request": null, "untold": [], "history_until": 0.0, "forks": null, "forked_from": [], "is_on_trial": false, "sleeps": false}');
CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'m.63e2998c0c','a.b31a202435',0,'{"id": "m.63e2998c0c", "agent_id": "a.b31a202435", "text": "first", "created_at": 1798723507.8877628, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "the answer", "touched": true, "written": true, "label": null, "request_id": null, "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "messages" VALUES(2,'m.839b94d78c','a.b31a202435',0,'{"id": "m.839b94d78c", "agent_id": "a.b31a202435", "text": "why?", "created_at": 1798723507.9045253, "sender_id": null, "as_command": false, "state": "provider_accepted", "phase": "finished", "reason": null, "answer": "replied", "touched": true, "written": true, "label": null, "request_id": "r.3ce55c35c7", "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "messages" VALUES(3,'m.d97f134c18','a.b31a202435',1,'{"id": "m.d97f134c18", "agent_id": "a.b31a202435", "text": "second", "created_at": 1798723508.2573228, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 1048576, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
INSERT INTO "messages" VALUES(4,'m.b58ec0aa65','a.b31a202435',1,'{"id": "m.b58ec0aa65", "agent_id": "a.b31a202435", "text": "third, with \u65e5\u672c\u8a9e", "created_at": 1798723508.2604768, "sender_id": null, "as_command": false, "state": "queued", "phase": "mailbox", "reason": null, "answer": null, "touched": false, "written": false, "label": null, "request_id": null, "position": 2097152, "fingerprint": null, "news": {}, "round": 0, "is_continuation": false, "preface": [], "attachments": []}');
CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "inbox" VALUES(1,'i.19a2912c96','a.b31a202435',0,'{"id": "i.19a2912c96", "agent_id": "a.b31a202435", "subject": "answer", "kind": "completion", "title": "the answer", "body": "the answer", "evidence_id": "e.668af60234", "evidence_source": "osc7501", "created_at": 1798723507.8995245, "status": "superseded", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "inbox" VALUES(2,'i.1ef3780017','a.b31a202435',1,'{"id": "i.1ef3780017", "agent_id": "a.b31a202435", "subject": "reply to r.3ce55c35c7", "kind": "completion", "title": "request done: why?", "body": "because", "evidence_id": "r.3ce55c35c7", "evidence_source": "request", "created_at": 1798723507.9089942, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "inbox" VALUES(3,'i.4c5d1f61c0','a.b31a202435',1,'{"id": "i.4c5d1f61c0", "agent_id": "a.b31a202435", "subject": "answer", "kind": "completion", "title": "replied", "body": "replied", "evidence_id": "e.2dc7305f19", "evidence_source": "osc7501", "created_at": 1798723507.9115784, "status": "open", "is_read": false, "choices": [], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": null, "risk": null, "expires_at": null, "count": 1, "gathered": []}');
INSERT INTO "inbox" VALUES(4,'i.7775e201bc','a.91b0176cfe',0,'{"id": "i.7775e201bc", "agent_id": "a.91b0176cfe", "subject": "approval", "kind": "approval", "title": "Ship it?", "body": "Tests pass.", "evidence_id": "e.00405eeb6e", "evidence_source": "notify", "created_at": 1798723507.9167247, "status": "expired", "is_read": false, "choices": ["ship", "hold"], "choice": null, "device": null, "permission": null, "rule_scope": null, "question": null, "screen": null, "action": "deploy", "risk": "downtime", "expires_at": 1798723508.9165428, "count": 1, "gathered": []}');
CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "secrets" VALUES(1,'a.b31a202435','a.b31a202435',1,'{"agent_id": "a.b31a202435", "token": "f05b1206cbe6089284ed734118a4d55e", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(2,'a.91b0176cfe','a.91b0176cfe',1,'{"agent_id": "a.91b0176cfe", "token": "96da34f0acfd4d5a2b435ebac1656662", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
INSERT INTO "secrets" VALUES(3,'auto.e6e55d911b','auto.e6e55d911b',0,'{"agent_id": "auto.e6e55d911b", "token": "", "environment": {}}');
INSERT INTO "secrets" VALUES(4,'s.db96051be8','s.db96051be8',0,'{"agent_id": "s.db96051be8", "token": "", "environment": {"HOME": "{home}", "TAUWATCH_HOME": "{home}/tw", "PATH": "{home}/bin", "TMPDIR": "{home}/tmp", "SHELL": "{home}/bin/bash", "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}}');
CREATE TABLE requests (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "requests" VALUES(1,'r.3ce55c35c7','a.b31a202435',0,'{"id": "r.3ce55c35c7", "agent_id": "a.b31a202435", "asker_id": null, "subject": "why?", "message_id": "m.839b94d78c", "created_at": 1798723507.9045253, "status": "done", "reply": "because", "replier_id": "a.b31a202435", "reason": null, "in_flight": "m.839b94d78c", "ignored": 0, "chat_answer": null, "reminded_answer": null, "undelivered": false, "unreported": false, "notice_id": null, "automation_id": null}');
CREATE TABLE teams (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "teams" VALUES(1,'web','',1,'{"name": "web", "member_ids": ["a.b31a202435", "a.91b0176cfe"]}');
CREATE TABLE links (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE edges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "edges" VALUES(1,'a.91b0176cfe>a.b31a202435','a.91b0176cfe',1,'{"watcher_id": "a.91b0176cfe", "target_id": "a.b31a202435", "quiet": true}');
CREATE TABLE watchlists (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "watchlists" VALUES(1,'mine','',1,'{"name": "mine", "member_ids": ["a.b31a202435"], "columns": ["state", "time", "queue", "cpu", "memory", "branch", "title"], "sort": "order"}');
CREATE TABLE usage (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE progress (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "progress" VALUES(1,'a.b31a202435','a.b31a202435',0,'{"agent_id": "a.b31a202435", "pid": 18429, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798723508.236741}, "turn": null, "offset": 162, "hooks": [], "memory": {}, "first_turn_at": 1798723507.8988066}');
INSERT INTO "progress" VALUES(2,'a.91b0176cfe','a.91b0176cfe',0,'{"agent_id": "a.91b0176cfe", "pid": 18434, "readiness": {"generation": 1, "running": false, "booting": false, "activity": null, "source": "", "composer": "absent", "observation": "fresh", "lacks_hooks": false, "observed_at": 1798723508.24767}, "turn": null, "offset": 32, "hooks": [], "memory": {}, "first_turn_at": null}');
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
INSERT INTO "counts" VALUES('a.b31a202435','turn_ended','',2);
INSERT INTO "counts" VALUES('a.b31a202435','turn_started','',2);
CREATE TABLE captured (key TEXT, agent_id TEXT, at REAL, PRIMARY KEY (key, agent_id)) WITHOUT ROWID;
CREATE TABLE runs (  -- a run's events have its id for their agent_id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "runs" VALUES(1,'run.42743275e9','',0,'{"view": {"run_id": "run.42743275e9", "state": "completed", "profile": "note", "provider": "command", "presentation": "background", "scope": "{home}/shop", "agent": null, "commits": 0, "error": null, "rolled_back": false, "created_at": "2026-12-31T13:25:07.927Z", "ended_at": "2026-12-31T13:25:08.187Z", "workspace": "{home}/tw/state/sessions/main/runs/run.42743275e9/workspace", "memory": "{home}/tw/state/memory/projects/shop-b22c74ac2ddeb5b8/current/persist"}, "token": "dd926e4ee599903b7e6b8d69a047ce81", "writes_back": true, "is_deleted": false, "agent_id": ""}');
CREATE TABLE comments (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE automations (  -- agent_id is the plan's id; events have the run's id for theirs
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "automations" VALUES(1,'auto.e6e55d911b','6b9c5644ab0e73dcb79bb3099157aefbb4d5a514e7dec1ef2fed45fa631086fc',0,'{"summary": {"run_id": "auto.e6e55d911b", "state": "completed", "name": "flow", "directory": "{home}/shop", "schedule": null, "error": null, "created_at": "2026-12-31T13:25:08.205Z", "ended_at": "2026-12-31T13:25:08.216Z"}, "created_at": 1798723508.2057996, "plan_id": "6b9c5644ab0e73dcb79bb3099157aefbb4d5a514e7dec1ef2fed45fa631086fc", "inputs": {}, "agents": {}, "is_open": false}');
CREATE TABLE steps (  -- agent_id is the run's id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "steps" VALUES(1,'auto.e6e55d911b greet','auto.e6e55d911b',0,'{"path": "greet", "view": {"state": "completed", "output": "hello", "truncated": false, "error": null, "kind": "shell", "needs": [], "parent": null, "attempts": 1, "started_at": "2026-12-31T13:25:08.206Z", "ended_at": "2026-12-31T13:25:08.215Z", "prompt": null, "decided_by": null, "agent": null, "directory": null, "request_id": null, "run_id": null}, "may_fail": false, "began": 1798723508.2062917, "retried": 0, "rounds_spent": 0, "cause": null, "standing_request": null}');
CREATE TABLE plans (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "plans" VALUES(1,'6b9c5644ab0e73dcb79bb3099157aefbb4d5a514e7dec1ef2fed45fa631086fc','',0,'{"first": "{home}/tw/automations/flow.toml", "blueprints": {"{home}/tw/automations/flow.toml": {"name": "flow", "steps": {"greet": {"kind": "shell", "run": "printf hello"}}}}}');
CREATE TABLE kept (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE schedules (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
INSERT INTO "schedules" VALUES(1,'s.db96051be8','',1,'{"id": "s.db96051be8", "view": {"name": "nightly", "blueprint": "flow", "state": "paused", "next_at": null, "cron": "0 3 * * *", "every": null, "at": null, "zone": "UTC", "missed": "skip", "overlap": "skip", "inputs": {}, "directory": "{home}/shop", "queued": 0, "skipped": 0, "last_run": null}, "anchor": 1798723508.2218506, "due": null}');
CREATE TABLE accounts (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
CREATE TABLE rules (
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

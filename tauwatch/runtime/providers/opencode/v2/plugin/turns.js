// Follows the agent's own turns through OpenCode's events. A session with a parent is a subagent's.

const GOES_ON = ["tool-calls", "unknown"]
const STARTS_WORK = ["user", "compaction"] // of the things that are put in a session's inbox

function outcomeOf({ error, endedAt, isAnswered }) {
  if (!error) return { activity: isAnswered ? "done" : "idle" }
  const detail = String(error.message ?? error).slice(0, 2000)
  const resets_at = error.retryAfterMs && (endedAt + error.retryAfterMs) / 1000
  return { activity: "error", detail, status: error.status, resets_at }
}

export class Turns {
  state = { activity: "idle" }
  #api
  #post
  #children = new Set()
  // Work is a request, then an item in an inbox, and then a busy session.
  #requests = new Set()
  #queued = new Map()
  #busy // after /new, the earlier conversation may still be at work
  #turn = null

  constructor(api, post) {
    this.#api = api
    this.#post = post
    const { list, status } = api.data.session // an upgrade of tauwatch has the plugin loaded anew, even in a turn
    this.#busy = new Set(list().flatMap(({ id, parentID }) => (!parentID && status(id) === "running" ? [id] : [])))
  }

  handlers = {
    "session.created": ({ sessionID, parentID }) => parentID && this.#children.add(sessionID),
    "session.inbox.enqueued": ({ sessionID, inboxID, item }) => {
      if (this.isSubagent(sessionID) || !STARTS_WORK.includes(item.type)) return
      this.#requests.delete([...this.#requests].find((request) => request.sessionID === sessionID))
      this.#queued.set(inboxID, sessionID)
    },
    "session.inbox.delivered": ({ inboxID }) => this.#queued.delete(inboxID),
    "session.inbox.cancelled": ({ inboxID }) => this.#queued.delete(inboxID),
    "session.execution.started": ({ sessionID }) => this.isSubagent(sessionID) || this.#busy.add(sessionID),
    "session.execution.succeeded": ({ sessionID }) => this.#busy.delete(sessionID),
    "session.execution.interrupted": ({ sessionID }) => this.#stopped(sessionID),
    "session.execution.failed": ({ sessionID, error }, at) => {
      if (this.#follows(sessionID)) Object.assign(this.#turn, { error, endedAt: at })
      this.#stopped(sessionID)
    },
    "session.retry.scheduled": ({ error, at }) => {
      if (this.#turn) this.state = { ...this.state, retry: { message: error.message, at: at / 1000 } }
    },
    "session.step.started": ({ sessionID }) => {
      if (this.#turn) this.state = { ...this.state, retry: undefined }
      if (this.#follows(sessionID)) Object.assign(this.#turn, { texts: [], isAnswered: false })
    },
    "session.text.ended": ({ sessionID, text }) => this.#follows(sessionID) && this.#turn.texts.push(text),
    "session.step.ended": ({ sessionID, finish }) => {
      if (!this.#follows(sessionID) || GOES_ON.includes(finish)) return
      this.#turn.isAnswered = true
      this.#post({ type: "Answer", text: this.#turn.texts.join("\n\n") })
    },
    "session.tool.input.started": ({ sessionID, name }) => this.#uses(sessionID, name),
    "session.tool.success": ({ sessionID }) => this.#uses(sessionID, null),
    "session.tool.failed": ({ sessionID }) => this.#uses(sessionID, null),
  }

  isSubagent(sessionID) {
    return this.#children.has(sessionID) || Boolean(this.#api.data.session.get(sessionID)?.parentID)
  }

  sent(request) {
    this.#requests.add(request)
    const prompt = request.prompt() // as it was entered: a plugin of the user's may rewrite what is stored
    if (prompt) this.#post({ type: "Prompt", ...prompt })
  }

  settled(request, error) {
    this.#requests.delete(request)
    const isAlone = this.#follows(request.sessionID) && !this.#busy.has(request.sessionID)
    if (error && isAlone) this.#turn.error = error
  }

  // Ends the turn whose conversation has come to rest, or else begins one. Returns whether it did either.
  advance() {
    const atWork = [...this.#busy, ...this.#queued.values(), ...Array.from(this.#requests, (each) => each.sessionID)]
    if (this.#turn ? atWork.includes(this.#turn.sessionID) : !atWork.length) return false
    this.state = this.#turn ? outcomeOf(this.#turn) : { activity: "working" }
    this.#turn = this.#turn ? null : { sessionID: atWork[0], texts: [] }
    return true
  }

  #follows(sessionID) {
    return this.#turn !== null && this.#turn.sessionID === sessionID
  }

  #uses(sessionID, tool) {
    if (this.#follows(sessionID)) this.state = { activity: "working", tool }
  }

  // What is left in its inbox waits for the next prompt.
  #stopped(sessionID) {
    this.#busy.delete(sessionID)
    for (const [inboxID, owner] of this.#queued) if (owner === sessionID) this.#queued.delete(inboxID)
  }
}

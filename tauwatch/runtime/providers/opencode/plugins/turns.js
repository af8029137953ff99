// Follows the agent's own turns through OpenCode's events. A session with a parent is a subagent's.

const GOES_ON = ["tool-calls", "unknown"]

function outcomeOf({ error, isFinished }) {
  if (!error) return { activity: isFinished ? "done" : "idle" }
  if (error.name === "MessageAbortedError") return { activity: "idle" }
  const detail = String(error.data?.message ?? error.message ?? error.name).slice(0, 2000)
  return { activity: "error", detail, status: error.data?.statusCode }
}

function retryOf({ type, message, next, action }) {
  return type === "retry" ? { message: String(message), at: next / 1000, reason: action?.reason } : undefined
}

export class Turns {
  state = { activity: "idle" }
  #api
  #post
  #busy = new Set() // after /new, the earlier conversation may still be at work
  #requests = new Set()
  #turn = null

  constructor(api, post) {
    this.#api = api
    this.#post = post
  }

  handlers = {
    "session.status": ({ sessionID, status }) => {
      if (this.#turn) this.state = { ...this.state, retry: retryOf(status) }
      if (status.type === "idle") return this.#rested(sessionID)
      if (!this.#api.state.session.get(sessionID)?.parentID) this.#busy.add(sessionID)
      for (const request of this.#requests) request.hasEvents ||= request.sessionID === sessionID
    },
    "session.error": ({ sessionID, error }) => {
      if (this.#follows(sessionID)) this.#turn.error = error
    },
    "message.updated": ({ info }) => {
      if (info.role === "assistant" && this.#follows(info.sessionID)) this.#replied(info)
    },
    "message.part.updated": ({ part }) => {
      if (part.type !== "tool" || !this.#follows(part.sessionID)) return
      this.state = { activity: "working", tool: part.state.status === "running" ? part.tool : null }
    },
  }

  sent(request) {
    this.#requests.add(request)
    const text = request.prompt() // as it was entered: a plugin of the user's may rewrite what is stored
    if (text) this.#post({ type: "Prompt", text, ...request.selection() })
  }

  settled(request, error) {
    this.#requests.delete(request)
    if (this.#follows(request.sessionID)) this.#turn.error ??= error
  }

  // Ends the turn whose conversation has come to rest, or else begins one. Returns whether it did either.
  advance() {
    const atWork = [...this.#busy, ...Array.from(this.#requests, (request) => request.sessionID)]
    if (this.#turn ? atWork.includes(this.#turn.sessionID) : !atWork.length) return false
    this.state = this.#turn ? outcomeOf(this.#turn) : { activity: "working" }
    this.#turn = this.#turn ? null : { sessionID: atWork[0] }
    return true
  }

  #follows(sessionID) {
    return this.#turn !== null && this.#turn.sessionID === sessionID
  }

  #replied(info) {
    const turn = this.#turn
    if (info.id !== turn.reply?.id) turn.error = null // it has recovered, as by compacting
    turn.reply = info
    turn.error = info.error ?? turn.error
    turn.isFinished = Boolean(info.time.completed && info.finish && !GOES_ON.includes(info.finish))
    if (!turn.isFinished || turn.error || info.summary || turn.answered === info.id) return
    turn.answered = info.id
    const parts = this.#api.state.part(info.id).filter((part) => part.type === "text" && !part.synthetic)
    this.#post({ type: "Answer", text: parts.map((part) => part.text).join("\n\n") })
  }

  // A failed reply says idle twice. A prompt that came in between would be stored and never run.
  #rested(sessionID) {
    const turn = this.#follows(sessionID) ? this.#turn : null
    if (turn?.error && turn.reply && !turn.reply.time.completed && !turn.isEnding) turn.isEnding = true
    else this.#busy.delete(sessionID)
  }
}

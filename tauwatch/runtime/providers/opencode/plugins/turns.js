// Follows the agent's own turns through OpenCode's events. A session with a parent is a subagent's.

const GOES_ON = ["tool-calls", "unknown"]

export class Turns {
  state = { activity: "idle" }
  #api
  #post
  #busy = new Set() // after /new, the earlier conversation may still be at work
  #turn = null
  #prompts = new Set() // ids of messages whose text is yet to come

  constructor(api, post) {
    this.#api = api
    this.#post = post
  }

  handlers = {
    "session.status": ({ sessionID, status }) => {
      if (!this.#isOwn(sessionID)) return
      if (status.type === "idle") return this.#rested(sessionID)
      this.#busy.add(sessionID)
      this.resume()
    },
    "session.error": ({ sessionID, error }) => {
      if (this.#turn && sessionID === this.#turn.sessionID) this.#turn.error = error
    },
    "message.updated": ({ info }) => {
      if (!this.#isOwn(info.sessionID)) return
      if (info.role === "user" && this.#isNew(info)) this.#prompts.add(info.id)
      if (info.role === "assistant" && info.sessionID === this.#turn?.sessionID) this.#replied(info)
    },
    "message.part.updated": ({ part }) => {
      if (part.type === "text" && !part.synthetic && this.#prompts.delete(part.messageID)) {
        this.#post({ type: "Prompt", text: part.text })
      } else if (part.type === "tool" && part.sessionID === this.#turn?.sessionID) {
        this.state = { activity: "working", tool: part.state.status === "running" ? part.tool : null }
      }
    },
  }

  // Begins a turn for a conversation that is at work, unless one is being followed.
  resume() {
    const [sessionID] = this.#busy
    if (this.#turn || !sessionID) return false
    this.#turn = { sessionID }
    this.state = { activity: "working" }
    return true
  }

  #isOwn(sessionID) {
    return !this.#api.state.session.get(sessionID)?.parentID
  }

  // A prompt is announced again once it has a summary, and when a fork copies it.
  #isNew({ sessionID, summary, time }) {
    return !summary && time.created >= (this.#api.state.session.get(sessionID)?.time.created ?? 0)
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

  #rested(sessionID) {
    const turn = this.#turn
    if (turn?.sessionID !== sessionID) return this.#busy.delete(sessionID)
    if (turn.error && turn.reply && !turn.reply.time.completed && !turn.isEnding) {
      // A failed reply says idle twice. A prompt that came in between would be stored and never run.
      turn.isEnding = true
      return
    }
    this.#busy.delete(sessionID)
    this.#turn = null
    if (turn.error && turn.error.name !== "MessageAbortedError") {
      this.state = { activity: "error", detail: String(turn.error.data?.message ?? turn.error.name).slice(0, 2000) }
    } else {
      this.state = { activity: turn.isFinished && !turn.error ? "done" : "idle" }
    }
  }
}

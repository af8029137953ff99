// What OpenCode stores of its conversations and their subagents', as entries. The session drops repeats.

export class Records {
  #api
  #post
  #responses = new Set() // the ids of the latest messages from a model

  constructor(api, post) {
    this.#api = api
    this.#post = post
  }

  handlers = {
    "session.status": ({ sessionID: thread, status }) => {
      const { parentID, title } = this.#api.state.session.get(thread) ?? {}
      const task = title?.replace(/ \(@.* subagent\)$/, "")
      const seen = { task, is_running: status.type !== "idle", is_background: true } // since it always tells of the end
      if (parentID) this.#enter("subagent", thread, Date.now(), seen)
    },
    "message.updated": ({ info }) => {
      if (info.role !== "assistant") return
      this.#responses.add(info.id)
      if (this.#responses.size > 1000) this.#responses.delete(this.#responses.values().next().value)
      if (info.finish) this.#used(info)
    },
    "message.part.updated": ({ part }) => {
      if (part.type === "tool") return this.#tool(part)
      if (!["text", "reasoning"].includes(part.type) || !part.time?.end || !this.#responses.has(part.messageID)) return
      const said = { id: part.id, text: part.text, is_reasoning: part.type === "reasoning" }
      this.#enter("said", part.sessionID, part.time.start, said)
    },
  }

  #enter(kind, sessionID, milliseconds, fields) {
    const thread = this.#api.state.session.get(sessionID)?.parentID ? sessionID : null
    this.#post({ type: "Entry", [kind]: { ...fields, at: milliseconds / 1000, thread } })
  }

  #tool({ id, sessionID, tool, state }) {
    if (state.status === "pending") return
    this.#enter("started", sessionID, state.time.start, { id, name: tool, input: JSON.stringify(state.input) })
    if (state.status === "running") return
    const ended = { id, output: String(state.output ?? state.error ?? ""), failed: state.status === "error" }
    this.#enter("ended", sessionID, state.time.end, ended)
  }

  #used({ id, sessionID, modelID: model, variant, time, tokens: { input, output, reasoning, cache } }) {
    const counts = { uncached: input, cached: cache.read, cache_written: cache.write, output: output + reasoning }
    if (input || output) this.#enter("used", sessionID, time.created, { id, model, effort: variant, ...counts })
  }
}

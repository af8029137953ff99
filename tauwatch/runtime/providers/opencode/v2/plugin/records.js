// What OpenCode stores of its conversations and their subagents', as entries. The session drops repeats.

const textOf = (content) => (content ?? []).map((part) => part.text ?? `[${part.type}]`).join("\n")

export class Records {
  #turns
  #post
  #steps = new Map() // the model calls under way, by session
  #tools = new Map() // the names of the tool calls whose input is still to come

  constructor(turns, post) {
    this.#turns = turns
    this.#post = post
  }

  handlers = {
    "session.created": ({ sessionID, title }, at) => this.#subagent(sessionID, at, { task: title }),
    "session.execution.started": ({ sessionID }, at) => this.#subagent(sessionID, at, { is_running: true }),
    "session.execution.succeeded": ({ sessionID }, at) => this.#subagent(sessionID, at, { is_running: false }),
    "session.execution.interrupted": ({ sessionID }, at) => this.#subagent(sessionID, at, { is_running: false }),
    "session.execution.failed": ({ sessionID }, at) => this.#subagent(sessionID, at, { is_running: false }),
    "session.step.started": (step) => this.#steps.set(step.sessionID, step),
    "session.step.ended": (step, at) => this.#stepEnded(step, at),
    "session.step.failed": (step, at) => this.#stepEnded(step, at),
    "session.compaction.ended": (call, at) => this.#used(`compaction ${call.sessionID} ${at}`, call, at),
    "session.text.ended": (part, at) => this.#said(part, at, "text"),
    "session.reasoning.ended": (part, at) => this.#said(part, at, "reasoning"),
    "session.tool.input.started": ({ id, name }) => this.#tools.set(id, name),
    "session.tool.called": ({ sessionID, id, input }, at) => {
      this.#enter("started", sessionID, at, { id, name: this.#tools.get(id) ?? "tool", input: JSON.stringify(input) })
      this.#tools.delete(id)
    },
    "session.tool.success": ({ sessionID, id, content }, at) => {
      this.#enter("ended", sessionID, at, { id, output: textOf(content) })
    },
    "session.tool.failed": ({ sessionID, id, error }, at) => {
      this.#enter("ended", sessionID, at, { id, output: error.message, failed: true })
    },
  }

  #enter(kind, sessionID, milliseconds, fields) {
    const thread = this.#turns.isSubagent(sessionID) ? sessionID : null
    this.#post({ type: "Entry", [kind]: { ...fields, at: milliseconds / 1000, thread } })
  }

  #subagent(sessionID, at, seen) {
    if (this.#turns.isSubagent(sessionID)) this.#enter("subagent", sessionID, at, { ...seen, is_background: true })
  }

  // A text may end after the tool call that follows it, so it has the time of its step.
  #said({ sessionID, assistantMessageID, ordinal, text }, at, type) {
    const said = { id: `${assistantMessageID} ${type} ${ordinal}`, text, is_reasoning: type === "reasoning" }
    this.#enter("said", sessionID, this.#steps.get(sessionID)?.started ?? at, said)
  }

  #stepEnded({ sessionID, assistantMessageID, tokens }, at) {
    const { model, started } = this.#steps.get(sessionID) ?? {}
    this.#steps.delete(sessionID)
    this.#used(assistantMessageID, { sessionID, model, tokens }, started ?? at)
  }

  #used(id, { sessionID, model, tokens }, at) {
    if (!tokens?.input && !tokens?.output) return
    const { id: name, variant } = model ?? { id: "unknown" }
    const { input, output, reasoning, cache } = tokens
    const counts = { uncached: input, cached: cache.read, cache_written: cache.write, output: output + reasoning }
    this.#enter("used", sessionID, at, { id, model: name, effort: variant === "default" ? null : variant, ...counts })
  }
}

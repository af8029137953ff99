// What the interface shows: which conversation, and what is in the prompt box.

import { openConversation } from "./opening.js"

const PUTS_PROMPT_BACK = ["provider.go-limit", "provider.free-limit"]

export class View {
  #api
  #drawn = {} // as of the last frame
  #conversation = null
  #isOpening = false // the conversation that it was launched with; a prompt would begin another
  #lastPrompt = null
  #putBack = null // the prompt that it is about to put back in its box
  #keys = {}

  constructor(api) {
    this.#api = api
    const opened = openConversation(api)
    this.#isOpening = opened !== null
    opened?.then((isFound) => (this.#isOpening &&= isFound))
  }

  handlers = {
    "session.inbox.enqueued": ({ sessionID, item }) => {
      if (sessionID !== this.#conversation || item.type !== "user") return
      this.#lastPrompt = item.payload.text.trim()
      this.#putBack = null
    },
    "session.step.failed": ({ error }) => {
      if (PUTS_PROMPT_BACK.includes(error.type)) this.#putBack = this.#lastPrompt
    },
  }

  frameDrawn() {
    const { x, y } = this.#api.renderer.getCursorState()
    const editor = this.#api.renderer.currentFocusedEditor
    this.#drawn = { editor, cursor: [x - 1, y - 1] }
    if (this.#putBack && this.#editor?.plainText) {
      // The conversation has that prompt, and tauwatch continues it. As a draft it would hold that up.
      if (editor.plainText.trim() === this.#putBack) this.#api.keymap.dispatch("prompt.clear")
      this.#putBack = null
    }
  }

  // The conversation whose prompt box has the focus.
  get promptsIn() {
    return this.#api.renderer.currentFocusedEditor?.traits?.role === "prompt" ? this.#conversation : null
  }

  look() {
    const { data, ui } = this.#api
    const { type, sessionID } = ui.router.current()
    const session = type === "session" ? data.session.get(sessionID) : null
    const isStored = session && !data.session.creating(sessionID)
    if (type === "home") this.#conversation = null
    if (isStored) this.#isOpening = false
    if (isStored && !session.parentID) this.#conversation = sessionID
    // It ignores Enter until it has its agents and a model.
    const canSubmit = data.location.agent.list(this.#api.location)?.length && ui.model.current()
    const box = this.#isOpening || !canSubmit || (type === "session" && !isStored) ? "loading" : this.#box()
    const cursor = box === "empty" ? this.#drawn.cursor : null
    return { conversation: this.#conversation, box, cursor, gauges: this.#gauges(), keys: this.#boundKeys() }
  }

  // It names only the keys that work at the moment, so the last ones are kept.
  #boundKeys() {
    for (const [action, command] of Object.entries({ submit: "input.submit", interrupt: "session.interrupt" })) {
      const names = this.#editor ? this.#api.keymap.shortcuts(command) : []
      if (names.length) this.#keys[action] = names
    }
    return this.#keys
  }

  #gauges() {
    const { session, location } = this.#api.data
    const messages = this.#conversation ? session.message.list(this.#conversation) : []
    const last = messages.findLast((each) => each.type === "assistant" && each.tokens?.output > 0)
    if (!last) return null
    const { input, output, reasoning, cache } = last.tokens
    const isUsed = ({ providerID, id }) => providerID === last.model.providerID && id === last.model.id
    const size = location.model.list(this.#api.location)?.find(isUsed)?.limit?.context
    const used = input + output + reasoning + cache.read + cache.write
    return { model: last.model.id, context_used: used, context_size: size || null }
  }

  // The prompt box, if it has had the focus since the last frame.
  get #editor() {
    const editor = this.#api.renderer.currentFocusedEditor
    return editor?.traits?.role === "prompt" && editor === this.#drawn.editor ? editor : null
  }

  #box() {
    const { renderer, keymap } = this.#api
    const editor = this.#editor
    if (!editor || renderer.controlState === "explicit_suspended") return "absent"
    if (editor.traits.status) return "shell"
    if (editor.traits.capture?.includes("submit")) return "completing"
    if (keymap.mode.current() !== "base") return "absent"
    if (keymap.pending().length) return "chord"
    return editor.plainText ? "draft" : "empty"
  }
}

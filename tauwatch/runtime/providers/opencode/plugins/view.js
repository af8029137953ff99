// What OpenCode's interface shows: which conversation, which dialog, and what is in the prompt box.

import path from "node:path"

function subjectOf({ metadata, patterns }, input) {
  const { command, filepath, url, diff } = metadata ?? {}
  if (command || filepath || url) return { command, url, file_path: filepath, diff }
  return { patterns, ...input }
}

export class View {
  #api
  #askers = new Set() // sessions that have opened a dialog, subagents among them
  #drawn = {} // as of the last frame
  #isLeavingHome = false
  #conversation = null
  #forking = process.env.TAUWATCH_OPENCODE_FORKS // it shows that one, or its home, until the copy is made
  #keys

  constructor(api) {
    this.#api = api
    this.#keys = { submit: this.#names("input.submit"), interrupt: this.#names("session.interrupt") }
  }

  handlers = {
    "permission.asked": ({ sessionID }) => this.#askers.add(sessionID),
    "question.asked": ({ sessionID }) => this.#askers.add(sessionID),
    // It opens the first prompt's conversation a little later. Until then a prompt would begin another.
    "session.created": ({ info }) => (this.#isLeavingHome ||= !info.parentID),
  }

  frameDrawn() {
    const { x, y } = this.#api.renderer.getCursorState()
    this.#drawn = { editor: this.#api.renderer.currentFocusedEditor, cursor: [x - 1, y - 1] }
  }

  look() {
    const { name, params } = this.#api.route.current
    const session = name === "session" ? this.#api.state.session.get(params.sessionID) : null
    if (name === "home") this.#conversation = null
    else this.#isLeavingHome = false
    if (session && session.id !== this.#forking) this.#forking = null
    if (session && !session.parentID && !this.#forking) this.#conversation = session.id
    const isLoading = this.#forking || this.#isLeavingHome || (name === "session" && !this.#isLoaded(session))
    const box = isLoading ? "loading" : this.#box()
    const cursor = box === "empty" ? this.#drawn.cursor : null
    return { conversation: this.#conversation, dialog: this.#dialog(), box, cursor, gauges: this.#gauges(), keys: this.#keys }
  }

  #names(command) {
    const { keybinds } = this.#api.tuiConfig
    const names = (each) => keybinds.get(each).flatMap(({ key }) => (typeof key === "string" ? key.split(",") : []))
    return names(command).map((name) => name.replace("<leader>", `${names("leader")[0]} `))
  }

  #gauges() {
    const { session, provider } = this.#api.state
    const messages = this.#conversation ? session.messages(this.#conversation) : []
    const last = messages.findLast((each) => each.role === "assistant" && each.tokens.output > 0)
    if (!last) return null
    const { input, output, reasoning, cache } = last.tokens
    const size = provider.find((each) => each.id === last.providerID)?.models[last.modelID]?.limit?.context
    const used = input + output + reasoning + cache.read + cache.write
    return { model: last.modelID, context_used: used, context_size: size || null }
  }

  // Its messages bring back the model and the mode, such as Plan, that a conversation was left in.
  #isLoaded(session) {
    if (!session) return false
    return this.#api.state.session.messages(session.id).length > 0 || session.time.updated === session.time.created
  }

  #box() {
    const { renderer, ui, keymap, state } = this.#api
    const editor = renderer.currentFocusedEditor
    const isShown = state.ready && !ui.dialog.open && renderer.controlState !== "explicit_suspended"
    if (!isShown || editor?.traits?.role !== "prompt" || editor !== this.#drawn.editor) return "absent"
    if (editor.traits.status) return "shell"
    if (editor.traits.capture?.includes("submit")) return "completing"
    if (keymap.getPendingSequence().length) return "chord"
    return editor.plainText ? "draft" : "empty"
  }

  #permission(request) {
    const { state } = this.#api
    const call = request.tool && state.part(request.tool.messageID).find((part) => part.callID === request.tool.callID)
    const input = call?.state?.input ?? {}
    const directory = path.resolve(state.path.directory, String(input.workdir ?? ""))
    // A request can overtake its call's arguments, and cannot be answered until its directory is known.
    const isKnown = !request.tool || (call && call.state.status !== "pending")
    const id = isKnown || request.permission !== "bash" ? request.id : ""
    const shell = request.permission === "bash" && call && isKnown ? input : null
    return { id, permission: request.permission, subject: subjectOf(request, input), directory, shell }
  }

  #questions({ id, questions }) {
    const question = questions.map((each) => each.question).join("\n")
    const listed = questions.map((each) => ({ ...each, multiSelect: each.multiple }))
    return { id, question, questions: listed, directory: this.#api.state.path.worktree }
  }

  // Read from the interface's own lists, which leave out what it approves by itself.
  #dialog() {
    const { session, provider, ready } = this.#api.state
    for (const sessionID of this.#askers) {
      const [request] = session.permission(sessionID)
      if (request) return this.#permission(request)
      const [asked] = session.question(sessionID)
      if (asked) return this.#questions(asked)
    }
    return ready && !provider.length ? { needsSignIn: true } : null
  }
}

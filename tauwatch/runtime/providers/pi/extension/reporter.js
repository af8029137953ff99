// Hands notes to the session in order, through tauwatch's hook command. `notes.py` has their forms.

import { spawn } from "node:child_process"

const LONGEST_TEXT = 512 * 1024 // characters
const PATIENCE = 5000 // milliseconds for one hook

const tidy = (_, value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT).toWellFormed() : value)

export class Reporter {
  state = { type: "State" }
  #command
  #unsent = []
  #posted = "" // the latest state
  #sending = Promise.resolve()

  constructor(command) {
    this.#command = command
  }

  // Resolves once the note is in the launch's spool. It never rejects.
  post(note) {
    this.#unsent.push(JSON.stringify(note, tidy))
    return (this.#sending = this.#sending.then(() => this.#send(this.#unsent.splice(0))).catch(() => {}))
  }

  update(changes) {
    const text = JSON.stringify(Object.assign(this.state, changes))
    if (text === this.#posted) return this.#sending
    this.#posted = text
    return this.post(this.state)
  }

  #send(notes) {
    if (!notes.length) return
    return new Promise((resolve) => {
      const hook = spawn("/bin/sh", ["-c", this.#command], { stdio: ["pipe", "ignore", "ignore"], timeout: PATIENCE })
      hook.on("error", resolve).on("exit", resolve)
      hook.stdin.on("error", () => {}).end(`[${notes}]`)
    })
  }
}

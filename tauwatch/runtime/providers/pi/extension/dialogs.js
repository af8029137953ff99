// Reports the dialogs that extensions open, and closes one when its answer comes from the Inbox, as a file.

import { randomUUID } from "node:crypto"
import { readFileSync, rmSync } from "node:fs"
import path from "node:path"

const LOOK_EVERY = 50 // milliseconds

function takeAnswer(file) {
  try {
    const answer = JSON.parse(readFileSync(file, "utf8"))
    rmSync(file)
    return answer
  } catch {
    return null // there is none yet, or only its beginning
  }
}

// All extensions share `ui`. pi's own events name a dialog's title, but neither its options nor a way to answer.
export function shareDialogs(ui, reporter, folder) {
  const open = [] // the last one shows

  async function show(described, options, original) {
    const dialog = { id: randomUUID(), ...described, call: options?.tauwatchCall }
    const closing = new AbortController()
    const signal = AbortSignal.any([closing.signal, options?.signal].filter(Boolean))
    let answer = null
    let timer
    open.push(dialog)
    try {
      await reporter.update({ dialog })
      timer = setInterval(() => {
        answer ??= takeAnswer(path.join(folder, dialog.id))
        if (answer) closing.abort()
      }, LOOK_EVERY).unref()
      const fromTerminal = await original({ ...options, signal })
      return answer ? (dialog.options?.[answer.index] ?? answer.value) : fromTerminal
    } finally {
      clearInterval(timer)
      open.splice(open.indexOf(dialog), 1)
      reporter.update({ dialog: open.at(-1) ?? null })
    }
  }

  const { confirm, select, input } = ui
  ui.confirm = (title, message, options) =>
    show({ kind: "confirm", text: `${title}\n${message ?? ""}` }, options, (given) => confirm(title, message, given))
  ui.select = (title, choices, options) =>
    show({ kind: "select", text: `${title}`, options: choices.map(String) }, options, (given) => select(title, choices, given))
  ui.input = (title, placeholder, options) =>
    show({ kind: "input", text: `${title}` }, options, (given) => input(title, placeholder, given))
}

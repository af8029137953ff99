// Asks before a tool runs, in the modes that `--tauwatch-mode` names. pi itself never asks.

import { lstatSync, realpathSync } from "node:fs"
import path from "node:path"

const READS = ["read", "grep", "find", "ls"]
const EDITS = ["edit", "write"]
const RUNS_CODE = /(^|\/)\.(git|pi|agents)(\/|$)/i // Git or pi would run what is written there
const REWRITTEN = /^[@~]|^file:|[^\S ]/ // pi would write to another path than this one
const MOST_LINES = 6 // of a dialog, which must fit a small screen
const MOST_CHARACTERS = 300

function real(file) {
  if (lstatSync(file, { throwIfNoEntry: false })) return realpathSync(file)
  return path.join(real(path.dirname(file)), path.basename(file))
}

function isPlainFileIn(folders, file, cwd) {
  try {
    const target = real(path.resolve(cwd, file))
    const ways = folders.map((folder) => path.relative(real(folder), target))
    return !REWRITTEN.test(file) && ways.some((way) => way.split(path.sep)[0] !== ".." && !RUNS_CODE.test(way))
  } catch {
    return false // such as a link that leads nowhere
  }
}

// The start of a call, with nothing that a terminal would act on. pi shows the call itself above the dialog.
function brief(tool, input) {
  const whole = String(tool === "bash" ? input.command : EDITS.includes(tool) ? input.path : JSON.stringify(input))
  const start = whole.split("\n").slice(0, MOST_LINES).join("\n").slice(0, MOST_CHARACTERS)
  const rest = start === whole ? "" : `\n… and ${whole.length - start.length} more characters, which the Inbox shows`
  return start.replace(/[^\P{C}\n]/gu, "\ufffd") + rest
}

export function gateTools(pi, launch) {
  pi.registerFlag("tauwatch-mode", { type: "string", description: "What runs unasked: ask, edit or all" })
  pi.on("tool_call", async ({ toolName: tool, input }, ctx) => {
    const mode = pi.getFlag("tauwatch-mode") ?? "all"
    if (mode === "all" || READS.includes(tool) || launch.unaskedTools.includes(tool)) return
    if (mode === "edit" && EDITS.includes(tool) && isPlainFileIn([ctx.cwd, ...launch.directories], input.path, ctx.cwd)) return
    const call = { tool, input, directory: ctx.cwd }
    const [title, message] = launch.isRun ? ["tauwatch", JSON.stringify(call)] : [`Allow ${tool}?`, brief(tool, input)]
    const isAllowed = await ctx.ui.confirm(title, message, { signal: ctx.signal, tauwatchCall: call })
    return isAllowed ? undefined : { block: true, reason: "The user denied it." }
  })
}

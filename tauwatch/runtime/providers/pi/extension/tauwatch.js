// tauwatch's extension for pi. pi loads it anew for each conversation, and at a `/reload`.

import { readFileSync } from "node:fs"
import { shareDialogs } from "./dialogs.js"
import { gateTools } from "./gate.js"
import { Reporter } from "./reporter.js"
import { followTurns } from "./turns.js"

export default function (pi) {
  const launch = JSON.parse(readFileSync(process.env.TAUWATCH_PI, "utf8"))
  if (launch.mcp) pi.registerMcpServer("tauwatch", launch.mcp)
  // `--append-system-prompt` would take the place of the user's APPEND_SYSTEM.md.
  pi.on("before_agent_start", (event) => {
    event.systemPromptOptions.sections.tauwatch = launch.instructions
  })
  gateTools(pi, launch)
  if (launch.isRun) return
  const reporter = new Reporter(launch.hook)
  followTurns(pi, reporter)
  pi.on("session_start", (_, ctx) => shareDialogs(ctx.ui, reporter, launch.answers))
}

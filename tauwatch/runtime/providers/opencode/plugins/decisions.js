// Answers the permission request that the session names in a file. An id can reach no other request.

import { readFileSync, watch } from "node:fs"
import path from "node:path"

// Returns what stops it.
export function followDecisions(api) {
  const file = JSON.parse(process.env.TAUWATCH_OPENCODE).decision
  const answered = new Set()
  const watcher = watch(path.dirname(file), (_, name) => {
    if (name !== path.basename(file)) return
    try {
      const { requestID, reply } = JSON.parse(readFileSync(file, "utf8"))
      if (answered.has(requestID)) return
      answered.add(requestID)
      api.client.permission.reply({ requestID, reply }).catch(() => {})
    } catch {
      // It is still being written, and another event follows.
    }
  })
  watcher.unref()
  return () => watcher.close()
}

// Answers the permission request or the questions that the session names in a file. An id can reach no other request.

import { readFileSync, watch } from "node:fs"
import path from "node:path"

export class Decisions {
  #api
  #file = JSON.parse(process.env.TAUWATCH_OPENCODE).decision
  #watcher = watch(path.dirname(this.#file), () => this.check())
  #answered = null

  constructor(api) {
    this.#api = api
    this.#watcher.unref()
  }

  // Also to be called now and then, since the watcher drops an event that closely follows another.
  check() {
    try {
      const { requestID, reply, answers } = JSON.parse(readFileSync(this.#file, "utf8"))
      if (requestID === this.#answered) return
      this.#answered = requestID
      const { permission, question } = this.#api.client
      const sent = answers ? question.reply({ requestID, answers }) : permission.reply({ requestID, reply })
      sent.catch(() => {})
    } catch {
      // There is none, or it is still being written.
    }
  }

  close() {
    this.#watcher.close()
  }
}

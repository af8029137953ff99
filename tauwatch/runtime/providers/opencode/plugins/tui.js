// Runs inside OpenCode's interface, and tells the tauwatch session what happens there.

import { Decisions } from "./decisions.js"
import { Link } from "./link.js"
import { Records } from "./records.js"
import { watchRequests } from "./requests.js"
import { Turns } from "./turns.js"
import { View } from "./view.js"

const LOOK_EVERY = 500 // milliseconds; for what draws no frame, such as a new session or an external editor

async function tui(api) {
  const link = new Link(api.app.version)
  const turns = new Turns(api, (note) => link.post(note))
  const records = new Records(api, (note) => link.post(note))
  const view = new View(api)
  let isOn = true // a request may settle after the plugin has been switched off

  function report() {
    if (isOn) link.post({ type: "State", ...turns.state, ...view.look() })
  }

  // In a version that has changed under this plugin, OpenCode must go on and messages must wait.
  const observing = (handle) => (...event) => {
    try {
      handle(...event)
      while (turns.advance()) report()
      report()
    } catch (error) {
      link.post({ type: "State", detail: `failed: ${error}` })
    }
  }

  for (const [type, handle] of [records, turns, view].flatMap((each) => Object.entries(each.handlers))) {
    api.event.on(type, observing((event) => handle(event.properties)))
  }
  const unwatch = watchRequests(
    api.client.session,
    observing((request) => turns.sent(request)),
    observing((request, error) => turns.settled(request, error)),
  )
  const decisions = new Decisions(api)
  const frameDrawn = observing(() => view.frameDrawn())
  const lookAround = observing(() => {
    link.flush()
    decisions.check()
  })
  const timer = setInterval(lookAround, LOOK_EVERY).unref()
  api.renderer.on("frame", frameDrawn)
  api.renderer.requestRender()
  api.lifecycle.onDispose(() => {
    isOn = false
    clearInterval(timer)
    unwatch()
    decisions.close()
    api.renderer.off("frame", frameDrawn)
    link.post({ type: "State", detail: "switched off" })
  })
}

export default { id: "tauwatch", tui }

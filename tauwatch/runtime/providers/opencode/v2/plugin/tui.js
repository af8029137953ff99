// Runs inside the interface of OpenCode 2, and tells the tauwatch session what happens there.

import { Decisions } from "../../plugins/decisions.js"
import { Link } from "../../plugins/link.js"
import { Dialogs } from "./dialogs.js"
import { Records } from "./records.js"
import { watchRequests } from "./requests.js"
import { Turns } from "./turns.js"
import { View } from "./view.js"

const LOOK_EVERY = 500 // milliseconds; for what draws no frame, such as a new session or an external editor

function setup(api) {
  const link = new Link(api.app.version)
  const turns = new Turns(api, (note) => link.post(note))
  const records = new Records(turns, (note) => link.post(note))
  const view = new View(api)
  const dialogs = new Dialogs(api)
  let isOn = true // a request may settle after the plugin has been switched off

  function report() {
    const shown = view.look()
    if (isOn) link.post({ type: "State", ...turns.state, ...shown, dialog: dialogs.open(view.promptsIn) })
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

  const parts = [turns, records, view, dialogs]
  const stops = [...new Set(parts.flatMap((part) => Object.keys(part.handlers)))].map((type) => {
    const handle = (event) => parts.forEach((part) => part.handlers[type]?.(event.data, event.created))
    return api.data.on(type, observing(handle))
  })
  const unwatch = watchRequests(
    api,
    observing((request) => turns.sent(request)),
    observing((request, error) => turns.settled(request, error)),
  )
  const decisions = new Decisions({ client: dialogs.replies })
  const frameDrawn = observing(() => view.frameDrawn())
  const lookAround = observing(() => {
    link.flush()
    decisions.check()
  })
  const timer = setInterval(lookAround, LOOK_EVERY).unref()
  api.renderer.on("frame", frameDrawn)
  api.renderer.requestRender()
  return () => {
    isOn = false
    clearInterval(timer)
    for (const stop of [...stops, unwatch]) stop()
    decisions.close()
    api.renderer.off("frame", frameDrawn)
    link.post({ type: "State", detail: "switched off" })
  }
}

export default { id: "tauwatch", setup }

// Runs inside OpenCode's interface, and tells the tauwatch session what happens there.

import { Link } from "./link.js"
import { Turns } from "./turns.js"
import { View } from "./view.js"

const LOOK_EVERY = 500 // milliseconds; for what draws no frame, such as a new session or an external editor

async function tui(api) {
  const link = new Link(api.app.version)
  const turns = new Turns(api, (note) => link.post(note))
  const view = new View(api)

  function report() {
    link.post({ type: "State", ...turns.state, ...view.look() })
  }

  // In a version that has changed under this plugin, OpenCode must go on and messages must wait.
  const observing = (handle) => (event) => {
    try {
      handle(event)
      report()
      if (turns.resume()) report()
    } catch (error) {
      link.post({ type: "State", detail: `failed: ${error}` })
    }
  }

  for (const [type, handle] of [...Object.entries(turns.handlers), ...Object.entries(view.handlers)]) {
    api.event.on(type, observing((event) => handle(event.properties)))
  }
  const frameDrawn = observing(() => view.frameDrawn())
  const timer = setInterval(observing(() => link.flush()), LOOK_EVERY).unref()
  api.renderer.on("frame", frameDrawn)
  api.renderer.requestRender()
  api.lifecycle.onDispose(() => {
    clearInterval(timer)
    api.renderer.off("frame", frameDrawn)
    link.post({ type: "State", detail: "switched off" })
  })
}

export default { id: "tauwatch", tui }

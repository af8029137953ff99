// Opens the conversation that a launch resumes or forks. The interface has no flag to fork.

import { setTimeout as sleep } from "node:timers/promises"

const LOOK_EVERY = 200 // milliseconds
const MIGRATED_WITHIN = 120_000

// At its first start it copies version 1's conversations in the background, and does not wait for that.
async function untilMigrated(client) {
  for (const end = Date.now() + MIGRATED_WITHIN; Date.now() < end; await sleep(LOOK_EVERY)) {
    if ((await client.migration?.v1.status())?.status !== "running") return
  }
}

async function open({ client, ui }, forks, resumes) {
  try {
    await untilMigrated(client)
    const { id } = await (forks ? client.session.fork({ sessionID: forks }) : client.session.get({ sessionID: resumes }))
    if (ui.router.current().type === "home") ui.router.navigate({ type: "session", sessionID: id })
  } catch (error) {
    const title = `The conversation could not be ${forks ? "forked" : "resumed"}`
    await ui.dialog.alert({ title, message: `${error?.message ?? error}\n\nClose this to begin a new one.` })
    return false
  }
  return true
}

// A promise of whether it was found, or null if there is none to open.
export function openConversation(api) {
  const forks = process.env.TAUWATCH_OPENCODE_FORKS
  const { resumes } = JSON.parse(process.env.TAUWATCH_OPENCODE)
  const [launch, change] = api.storage.memory("launch", { initial: { hasOpened: false } })
  if (launch.hasOpened || !(forks || resumes)) return null // the plugin may have been loaded anew
  change((draft) => (draft.hasOpened = true))
  return open(api, forks, resumes)
}

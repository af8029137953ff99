// Runs inside the server of OpenCode 2, and adds tauwatch's tools, instructions and permissions.

import { readFileSync } from "node:fs"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

const TOOLS_WITHIN = 20_000 // milliseconds
const LOOK_EVERY = 50

function matches(pattern, name) {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
  return new RegExp(`^${source}$`).test(name)
}

const isWithin = (directory, file) => file.startsWith(path.join(directory, path.sep))

// Whether tauwatch allows what OpenCode would ask about. What a rule denies never gets here.
async function isAllowed(context, additions, { action, resources, agent }) {
  const files = resources.map((each) => path.resolve(context.location.directory, each))
  const areWithin = (directories) => files.every((file) => directories.some((each) => isWithin(each, file)))
  if (action === "external_directory") return areWithin(additions.directories)
  if (action === "read") return areWithin([additions.longMessages])
  if (!additions.unaskedTools.some((tool) => action === `tauwatch_${tool}`)) return false
  // To ask about everything is only a default, which a rule for one tool refines.
  const rules = (await context.agent.list()).data.find((each) => each.id === agent)?.permissions
  return Boolean(rules?.every((rule) => rule.action === "*" || !matches(rule.action, action)))
}

// It connects to MCP servers in the background, and would begin a turn without their tools.
async function untilToolsAreListed(context) {
  for (const end = Date.now() + TOOLS_WITHIN; Date.now() < end; await sleep(LOOK_EVERY)) {
    const status = (await context.mcp.list()).data.find((each) => each.name === "tauwatch")?.status.status
    if (status && !["pending", "connected"].includes(status)) return
    if ((await context.tool.list()).some((tool) => tool.options?.namespace === "tauwatch")) return
  }
}

async function setup(context) {
  const additions = JSON.parse(process.env.TAUWATCH_OPENCODE)
  const instructions = readFileSync(additions.instructions, "utf8")
  const mcp = { ...additions.mcp, timeout: { execution: additions.mcp.timeout }, codemode: false }
  let toolsListed
  await context.mcp.transform((servers) => servers.set("tauwatch", mcp))
  await context.session.hook("prompt", () => (toolsListed ??= untilToolsAreListed(context).catch(() => {})))
  await context.session.hook("context", ({ system }) => {
    if (instructions) system.push({ type: "text", text: instructions })
  })
  await context.permission.hook("evaluate", async (request) => {
    if (request.effect === "ask" && (await isAllowed(context, additions, request))) request.effect = "allow"
  })
  // An OpenCode that a tool command starts is not the agent, so it gets the user's configuration alone.
  await context.shell.hook("create.before", ({ env }) => {
    for (const [name, value] of Object.entries(additions.shellVariables)) {
      if (value) env[name] = value
      else delete env[name]
    }
  })
}

export default { id: "tauwatch", setup }

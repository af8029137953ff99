// Adds tauwatch's tools, instructions, skills and permissions to the configuration that OpenCode has merged.

import path from "node:path"

function matches(pattern, name) {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
  return new RegExp(`^${source}$`).test(name)
}

// To ask about everything is only a default, which a rule for one tool refines.
const isBinding = (name, rule) => name !== "*" || rule !== "ask"

function permissions(theirs, additions, worktree) {
  const allow = (patterns) => Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]))
  const tools = additions.unaskedTools
    .map((tool) => `tauwatch_${tool}`)
    .filter((tool) => !Object.keys(theirs).some((name) => matches(name, tool) && isBinding(name, theirs[name])))
  // The last rule that matches wins, and a name is a pattern too. Spelled with a wildcard, these
  // come after the user's rules for the same permission, and neither replace nor move them.
  return {
    ...theirs,
    ...allow(tools),
    "external_director?": allow(additions.directories.map((directory) => path.join(directory, "*"))),
    "rea?": allow([path.join(path.relative(worktree, additions.longMessages), "*")]),
  }
}

async function server({ worktree }) {
  const additions = JSON.parse(process.env.TAUWATCH_OPENCODE)
  return {
    async config(config) {
      config.instructions = [...(config.instructions ?? []), additions.instructions]
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...(additions.skills ?? [])] }
      if (additions.model) config.model = additions.model
      config.mcp = { ...config.mcp, tauwatch: additions.mcp }
      config.permission = permissions(config.permission ?? {}, additions, worktree)
    },
    // An OpenCode that a tool command starts is not the agent, so it gets the user's configuration alone.
    async "shell.env"(_, output) {
      Object.assign(output.env, { ...additions.shellVariables, ...output.env })
    },
  }
}

export default { id: "tauwatch.server", server }

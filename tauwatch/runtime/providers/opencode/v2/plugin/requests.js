// Watches the interface ask its server for a turn. Under load, the first event follows seconds later.

// Milliseconds from a response to its event. A prompt always has one, and a command may have none.
const PROMPT_LAG = 10_000
const COMMAND_LAG = 300

// Has `seen` called with the parameters and the response of each call. Returns what stops that.
function watch(owner, name, seen) {
  const original = owner[name]
  owner[name] = (parameters, ...rest) => {
    const response = original.call(owner, parameters, ...rest)
    seen(parameters, response)
    return response
  }
  return () => (owner[name] = original)
}

// Calls `sent` with each request, and `settled` once it has failed or its event is overdue. Returns what stops that.
export function watchRequests({ data, client, ui }, sent, settled) {
  const agents = new Map() // by conversation; the interface learns of its own switch only later

  // What is selected in the interface. A command or a subagent may run on something else.
  function selection(sessionID) {
    const model = ui.model.current()
    const agent = agents.get(sessionID) ?? data.session.get(sessionID)?.agent
    return { agent, model: model && `${model.providerID}/${model.modelID}` }
  }

  const request = (lag, promptOf) => (parameters, response) => {
    const made = { sessionID: parameters.sessionID, prompt: () => promptOf?.(parameters) }
    sent(made)
    response.then(
      () => setTimeout(settled, lag, made).unref(),
      (error) => settled(made, error),
    )
  }

  const stops = [
    watch(data.session, "prompt", request(PROMPT_LAG, ({ text, sessionID }) => ({ text, ...selection(sessionID) }))),
    watch(data.session, "compact", request(PROMPT_LAG)),
    watch(client.session, "command", request(COMMAND_LAG, ({ name, text }) => ({ text: `/${name} ${text}` }))),
    watch(client.session, "shell", request(COMMAND_LAG)),
    watch(client.session, "switchAgent", ({ sessionID, agent }) => agents.set(sessionID, agent)),
  ]
  return () => stops.forEach((stop) => stop())
}

// Watches the interface ask its server for a turn. Under load, the first event follows seconds later.

const EVENT_LAG = 100 // milliseconds; the interface hands events on in batches, 16 apart

const promptOf = {
  prompt: ({ parts }) => parts.find((part) => part.type === "text" && !part.synthetic)?.text,
  command: (request) => `/${request.command} ${request.arguments}`,
  shell: () => undefined,
  summarize: () => undefined,
}

// What is selected in the interface. A command or a subagent may run on something else.
const selectionOf = ({ agent, model }) => ({ agent, model: model && `${model.providerID}/${model.modelID}` })

// Calls `sent` with each request, and `settled` once its turn is over. Returns what stops that.
// The caller sets `hasEvents` on a request when the events of its turn begin.
export function watchRequests(session, sent, settled) {
  const originals = Object.fromEntries(Object.keys(promptOf).map((name) => [name, session[name]]))
  for (const [name, send] of Object.entries(originals)) {
    session[name] = (parameters, ...rest) => {
      const response = send.call(session, parameters, ...rest)
      const request = {
        sessionID: parameters?.sessionID,
        prompt: () => promptOf[name](parameters),
        selection: () => (name === "prompt" ? selectionOf(parameters) : {}),
      }
      // A quick turn's response can overtake all of its events, and a refused prompt has none.
      const settle = (error) =>
        request.hasEvents ? settled(request, error) : setTimeout(settled, EVENT_LAG, request, error)
      sent(request)
      response.then((result) => settle(result?.error), settle)
      return response
    }
  }
  return () => Object.assign(session, originals)
}

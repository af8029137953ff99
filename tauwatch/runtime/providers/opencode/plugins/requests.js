// Watches the interface ask its server for a turn. Under load, the first event follows seconds later.

const promptOf = {
  prompt: ({ parts }) => parts.find((part) => part.type === "text" && !part.synthetic)?.text,
  command: (request) => `/${request.command} ${request.arguments}`,
  shell: () => undefined,
  summarize: () => undefined,
}

// Calls `sent` with each request, and `settled` once its turn is over. Returns what stops that.
export function watchRequests(session, sent, settled) {
  const originals = Object.fromEntries(Object.keys(promptOf).map((name) => [name, session[name]]))
  for (const [name, send] of Object.entries(originals)) {
    session[name] = (parameters, ...rest) => {
      const response = send.call(session, parameters, ...rest)
      const request = { sessionID: parameters?.sessionID, prompt: () => promptOf[name](parameters) }
      sent(request)
      response.then(
        (result) => settled(request, result?.error),
        (error) => settled(request, error),
      )
      return response
    }
  }
  return () => Object.assign(session, originals)
}

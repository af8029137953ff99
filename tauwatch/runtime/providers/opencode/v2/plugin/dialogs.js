// The permission requests and the forms that wait for a person, and the means to answer them.

import path from "node:path"

function subjectOf({ action, resources, metadata }, input) {
  if (action === "shell" && input) return { command: input.command }
  if (action !== "edit" || !metadata?.files) return { patterns: resources, ...(input ?? metadata) }
  const list = (field, separator) => metadata.files.map((each) => each[field]).join(separator)
  return { file_path: list("file", ", "), diff: list("patch", "\n") }
}

function questionOf({ description, options, type, custom }) {
  const listed = options.map(({ label, description }) => ({ label, description }))
  return { question: description, options: listed, multiSelect: type === "multiselect", custom }
}

// A question with one answer takes no list.
function answerOf({ fields }, answers) {
  const valueOf = ({ type }, labels) => (type === "multiselect" ? labels : labels.join(", "))
  return Object.fromEntries(fields.map((field, index) => [field.key, valueOf(field, answers[index])]))
}

export class Dialogs {
  #data
  #askers // sessions that have opened one, subagents among them

  constructor(api) {
    this.#data = api.data
    this.#askers = new Set(api.data.session.list().map((each) => each.id))
  }

  handlers = {
    "permission.asked": ({ sessionID }) => this.#askers.add(sessionID),
    "form.created": ({ form }) => this.#askers.add(form.sessionID),
  }

  // In the form of version 1's client, which Decisions calls.
  replies = {
    permission: {
      reply: async ({ requestID, reply }) => {
        const { sessionID } = this.#waiting("permission").find((each) => each.id === requestID)
        await this.#data.session.permission.reply({ sessionID, requestID, decision: reply })
      },
    },
    question: {
      reply: async ({ requestID, answers }) => {
        const form = this.#waiting("form").find((each) => each.id === requestID)
        await this.#data.session.form.reply({ sessionID: form.sessionID, formID: form.id, answer: answerOf(form, answers) })
      },
    },
  }

  // `promptsIn` is the conversation whose prompt box is on the screen. A request of that one is not shown
  // yet, or never will be, because the interface approves it by itself.
  open(promptsIn) {
    const request = this.#waiting("permission").find((each) => this.#data.session.root(each.sessionID) !== promptsIn)
    if (request) return this.#permission(request)
    const [form] = this.#waiting("form")
    if (form?.metadata?.kind === "question") return { id: form.id, questions: form.fields.map(questionOf), question: form.fields[0].description }
    if (form) return { question: form.title }
    return this.#data.location.model.list()?.length === 0 ? { needsSignIn: true } : null
  }

  #waiting(kind) {
    return [...this.#askers].flatMap((sessionID) => this.#data.session[kind].list(sessionID) ?? [])
  }

  #permission(request) {
    const { session, location } = this.#data
    const { sessionID, source, action } = request
    const call = source && session.message.get(sessionID, source.messageID)?.content?.find((part) => part.id === source.id)
    const input = call && call.state.status !== "streaming" ? call.state.input : null
    const base = (session.get(sessionID)?.location ?? location.default()).directory
    const directory = path.resolve(base, String(input?.workdir ?? ""))
    // A request can overtake its call's arguments, and a command cannot be answered until they are known.
    const isShell = action === "shell"
    const id = isShell && !input ? "" : request.id
    return { id, permission: action, subject: subjectOf(request, input), directory, shell: isShell ? input : null }
  }
}

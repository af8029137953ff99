// Reports pi's prompts, tools, answers and failures, and whether it is at work.

import { existsSync } from "node:fs"
import { getKeybindings } from "@earendil-works/pi-tui"

// Milliseconds. pi has no event for a prompt that it drops, nor for a retry that it is waiting to make.
const STARTS_WITHIN = 8000
const SETTLES_WITHIN = 500
const LOOK_EVERY = 250

// A figure that the session refused would cost the whole note.
const count = (tokens) => (tokens >= 0 && tokens <= 1e9 && tokens !== null ? Math.round(tokens) : null)

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")

// What there is to know besides the activity. A conversation has no file before its first prompt.
function surroundings(ctx) {
  const file = ctx.sessionManager.getSessionFile()
  const isStored = Boolean(file) && existsSync(file)
  const context = ctx.getContextUsage()
  const keys = getKeybindings()
  return {
    conversation: isStored ? ctx.sessionManager.getSessionId() : null,
    transcript: isStored ? file : null,
    directory: ctx.cwd,
    gauges: { model: ctx.model?.id, context_used: count(context?.tokens), context_size: count(context?.contextWindow) },
    submit_keys: keys.getKeys("tui.input.submit"),
    interrupt_keys: keys.getKeys("app.interrupt"),
  }
}

export function followTurns(pi, reporter) {
  let isRunning = false
  let isPromptReported = false // as it was typed, which is before pi expands it
  let isAnswered = false // the latest prompt
  let isStalled = false
  let response = {} // what the latest HTTP response says of a failure
  let failure = null // of the latest model call
  let timer

  function report(ctx, activity, rest = {}) {
    clearTimeout(timer)
    return reporter.update({ ...surroundings(ctx), activity, failure: null, is_dropped: false, ...rest })
  }

  function awaitRun(ctx, left) {
    timer = setTimeout(() => {
      if (!ctx.isIdle() || reporter.state.dialog) return awaitRun(ctx, STARTS_WITHIN)
      if (left > 0) return awaitRun(ctx, left - LOOK_EVERY)
      isPromptReported = false
      report(ctx, "error", { is_dropped: true })
    }, LOOK_EVERY)
  }

  function stall(cause) {
    isStalled = Boolean(cause)
    reporter.post({ type: "Stall", failure: cause })
  }

  // This follows every extension's `session_start`, so pi now takes prompts.
  pi.on("resources_discover", (_, ctx) => void (isRunning || report(ctx, "idle")))
  pi.on("session_shutdown", async () => {
    clearTimeout(timer)
    await reporter.update({ activity: null, dialog: null })
  })
  pi.on("model_select", ({ model }, ctx) => {
    reporter.post({ type: "Model", name: `${model.provider}/${model.id}` })
    reporter.update(surroundings(ctx))
  })

  pi.on("input", async (event, ctx) => {
    if (event.streamingBehavior || event.source !== "interactive") return
    isPromptReported = true
    report(ctx, "working")
    awaitRun(ctx, STARTS_WITHIN)
    await reporter.post({ type: "Prompt", text: event.text })
  })
  pi.on("agent_start", (_, ctx) => {
    isRunning = true
    report(ctx, "working")
  })
  pi.on("agent_end", () => {
    if (failure) timer = setTimeout(stall, SETTLES_WITHIN, failure)
  })
  pi.on("agent_settled", ({ aborted }, ctx) => {
    if (failure && !aborted) report(ctx, "error", { failure })
    else report(ctx, aborted ? "idle" : "done")
    isRunning = isPromptReported = isAnswered = isStalled = false
    failure = null
  })

  pi.on("turn_start", () => void (response = {}))
  pi.on("after_provider_response", ({ status, headers }) => {
    const wait = Number(headers["retry-after"])
    response = status < 400 ? {} : { status, retry_at: wait > 0 ? Date.now() / 1000 + wait : null }
  })
  pi.on("context", (_, ctx) => void reporter.update(surroundings(ctx)))
  pi.on("message_update", () => void (isStalled && stall(null)))
  pi.on("message_end", ({ message }) => {
    if (message.role === "user") {
      if (!isPromptReported) reporter.post({ type: "Prompt", text: textOf(message) })
      isPromptReported = isAnswered = false
    } else if (message.role === "assistant") {
      failure = message.stopReason === "error" ? { words: message.errorMessage ?? "", ...response } : null
      const isLast = ["stop", "length"].includes(message.stopReason) && !message.content.some((part) => part.type === "toolCall")
      if (isLast) reporter.post({ type: "Answer", text: textOf(message), is_revised: isAnswered })
      isAnswered ||= isLast
    }
  })
  pi.on("tool_execution_start", ({ toolName }) => void reporter.post({ type: "Tool", name: toolName }))
  pi.on("tool_execution_end", () => void reporter.post({ type: "Tool", name: null }))

  // Only a compaction that a person asks for is a turn of its own.
  const compacting = (activity) => (event, ctx) => void (event.reason === "manual" && !isRunning && report(ctx, activity))
  pi.on("session_before_compact", compacting("working"))
  pi.on("session_compact", compacting("idle"))
  pi.on("session_compact_failed", compacting("idle"))
}

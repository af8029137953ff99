// Hands notes to the session in order, as hook frames. Nothing here throws, or makes OpenCode wait.

import { statSync } from "node:fs"
import { connect } from "node:net"
import path from "node:path"

const MOST_UNSENT = 4 * 1024 * 1024 // bytes; half of what a frame may hold
const LONGEST_TEXT = 512 * 1024 // characters; JSON may spell each as six bytes
const MOST_RECAPPED = 200 // notes; a session that dies may have taken some that it had yet to store

const tidy = (_, value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT).toWellFormed() : value)

function trim(notes, mostBytes) {
  let size = notes.reduce((sum, each) => sum + each.size, 0)
  while (size > mostBytes && notes.length > 1) size -= notes.shift().size
}

export class Link {
  #address = path.join(process.env.TAUWATCH_SESSION_DIR, "session.sock")
  #greeting
  #unsent = []
  #state = null // the latest that was posted
  #taken = [] // the latest notes that a session has taken
  #session = null // which session took them
  #number = Date.now() * 1000 // it goes on rising if the plugin is loaded anew
  #isSending = false

  constructor(version) {
    const { TAUWATCH_TOKEN: token, TAUWATCH_LAUNCH: launch } = process.env
    this.#greeting = `${token}\n${launch}\n{"pid":${process.pid},"version":${JSON.stringify(version)},`
  }

  post(note) {
    const text = JSON.stringify(note, tidy)
    const isState = note.type === "State"
    if (isState && text === this.#state) return
    if (isState) this.#state = text
    this.#unsent.push({ text, isEntry: note.type === "Entry", number: ++this.#number, size: Buffer.byteLength(text) })
    trim(this.#unsent, MOST_UNSENT)
    queueMicrotask(() => this.flush())
  }

  // Also to be called now and then: a session that has taken over from another must be told the state.
  flush() {
    const session = this.#isSending ? null : this.#findSession()
    if (!session || (session === this.#session && !this.#unsent.length)) return
    const batch = this.#unsent.splice(0)
    const recap = session === this.#session ? [] : this.#taken
    this.#isSending = true
    this.#send([...recap, ...batch], (isTaken) => {
      this.#isSending = false
      if (!isTaken) return this.#unsent.unshift(...batch)
      this.#session = session
      this.#taken = [...this.#taken, ...batch].slice(-MOST_RECAPPED)
      trim(this.#taken, MOST_UNSENT / 2)
      this.flush()
    })
  }

  // Each session makes its socket anew.
  #findSession() {
    try {
      const { ino, mtimeMs } = statSync(this.#address)
      return `${ino} ${mtimeMs}`
    } catch {
      return null
    }
  }

  // The session answers a hook by closing the connection.
  #send(notes, done) {
    const list = (isEntry, field) => notes.filter((note) => note.isEntry === isEntry).map((note) => note[field])
    const lists = `"notes":[${list(false, "text")}],"numbers":[${list(false, "number")}],"entries":[${list(true, "text")}]`
    const payload = Buffer.from(`${this.#greeting}${lists}}`)
    const header = Buffer.from("H\0\0\0\0")
    header.writeUInt32BE(payload.length, 1)
    let isTaken = false
    const socket = connect(this.#address, () => socket.write(Buffer.concat([header, payload])))
    socket.on("end", () => (isTaken = true))
    socket.on("error", () => (isTaken = false))
    socket.on("close", () => done(isTaken))
    socket.resume().unref()
  }
}

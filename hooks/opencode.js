// Written by `vault-memory init`. Forwards OpenCode's events to `vault-memory hook opencode`.
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { homedir } from "node:os"

const PROGRAM = @PROGRAM@
// For a file that a team shares, and for a checkout that was set up on another system.
const THROUGH_GIT = @THROUGH_GIT@
const CANNOT_START = @CANNOT_START@

// Windows looks for git in the folder where it is started, so that is not the repository.
const run = (directory, options) =>
  PROGRAM && existsSync(PROGRAM)
    ? execFileSync(PROGRAM, ["hook", "opencode"], options)
    : execFileSync("git", ["-C", directory, ...THROUGH_GIT], { ...options, cwd: homedir() })

export const VaultMemory = async ({ client, directory }) => {
  const parents = new Map() // Each subagent's parent: subagents are sessions of their own.
  const blocks = new Map() // Each session's block, for its system prompt.
  const briefings = new Map() // What each subagent gets in place of a block.
  const answers = new Map() // Each session's latest text, and the message that holds it.
  const notAnswers = new Set() // Messages that answer nothing: summaries, and remarks before a tool.
  const commands = new Map() // What was typed, where the next message is a command's template.
  const remarks = new Map() // The turn's texts that may open or close a private span.
  const root = (id) => (parents.has(id) ? root(parents.get(id)) : id)

  // Calls the hook and returns its reply. It is synchronous, because OpenCode does not wait for
  // event handlers before it exits.
  const send = (name, id, fields = {}) => {
    try {
      const payload = { hook_event_name: name, session_id: root(id), cwd: directory, ...fields }
      payload.remarks = remarks.get(root(id)) ?? []
      const options = { input: JSON.stringify(payload), timeout: 30000, stdio: "pipe" }
      return JSON.parse(run(directory, options).toString() || "{}")
    } catch (error) {
      // An exception here would end the user's run. A hook exits with 0 if the program can start.
      const cannotStart = PROGRAM && existsSync(PROGRAM) && error.code !== "ETIMEDOUT"
      return cannotStart ? { context: CANNOT_START } : {}
    }
  }
  const start = (id, source) => blocks.set(id, send("start", id, { source }).context)
  const saveAnswer = (id) => {
    const { messageID, text } = answers.get(id) ?? {}
    if (text && !notAnswers.has(messageID)) send("session.idle", id, { text })
    answers.delete(id)
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) {
        briefings.set(sessionID, send("subagent.start", sessionID).context)
        return
      }
      if (!blocks.has(sessionID)) start(sessionID, "resume")
      answers.delete(sessionID)
      remarks.delete(sessionID)
      const typed = commands.get(sessionID)
      const { aside, systemMessage } = send("chat.message", sessionID, { output: { parts }, typed })
      commands.delete(sessionID)
      if (!aside) return
      const id = `prt_${message.id.slice(4)}z` // Parts are sorted by id, and ours comes last.
      parts.push({ type: "text", text: aside, synthetic: true, sessionID, messageID: message.id, id })
      if (!systemMessage) return
      client?.tui?.showToast({ body: { message: systemMessage, variant: "info" } }).catch(() => {})
    },
    "command.execute.before": async (call) => {
      commands.set(call.sessionID, `/${call.command} ${call.arguments ?? ""}`)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const block = blocks.get(sessionID) ?? briefings.get(sessionID)
      // Some self-hosted models refuse a second system message.
      if (block) system.push([system.pop(), block].filter(Boolean).join("\n\n"))
    },
    "tool.execute.after": async (input, output) => {
      if (/^(bash|write|edit|multiedit|patch|apply_patch|todowrite)$/.test(input.tool)) {
        if (input.tool === "todowrite" && parents.has(input.sessionID)) return
        const { aside } = send("tool.execute.after", input.sessionID, { input, output })
        if (aside) output.output += aside
      }
    },
    // A compaction may follow the answer at once, before the session is idle.
    "experimental.session.compacting": async ({ sessionID }) => saveAnswer(sessionID),
    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      if (parents.has(sessionID)) return
      answers.set(sessionID, { messageID, text })
      if (/private/i.test(text)) remarks.set(sessionID, [...(remarks.get(sessionID) ?? []), text])
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.VAULT_MEMORY_OPENCODE_SESSION = root(sessionID)
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id
      if (type === "session.created" && properties.info?.parentID) {
        parents.set(id, properties.info.parentID)
      } else if (parents.has(id)) {
        return
      } else if (type === "session.created" && !blocks.has(id)) {
        start(id, "startup")
      } else if (type === "message.updated" && properties.info?.summary === true) {
        notAnswers.add(properties.info.id)
      } else if (type === "message.part.updated" && properties.part?.type === "tool") {
        notAnswers.add(properties.part.messageID)
      } else if (type === "session.idle") {
        saveAnswer(id)
      } else if (type === "session.compacted") {
        send(type, id)
        start(id, "compact")
      }
    },
    dispose: async () => {
      for (const id of blocks.keys()) send("dispose", id)
    },
  }
}

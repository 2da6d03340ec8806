// A program built on the Claude Agent SDK: `node sdk_host.mjs KIND MESSAGE...`.
import { setTimeout } from "node:timers/promises"
import { query } from "@anthropic-ai/claude-agent-sdk"

const [kind, ...messages] = process.argv.slice(2)
let answered = () => {}

// Sends each message once the one before it is answered, and `seconds` have passed.
async function* conversation(seconds) {
  for (const [index, content] of messages.entries()) {
    if (index) await setTimeout(seconds * 1000)
    const answer = new Promise((resolve) => (answered = resolve))
    yield { type: "user", message: { role: "user", content }, parent_tool_use_id: null }
    await answer
  }
}

const plain = { settingSources: ["user", "project", "local"], allowedTools: ["Bash", "Write"] }
const canUseTool = async (_, input) => ({ behavior: "allow", updatedInput: input })
const kinds = {
  // It shows answers as they come, and asks its user before a tool is used.
  pane: { prompt: conversation(0), options: { ...plain, canUseTool, includePartialMessages: true } },
  // It does neither, and only the time that its user takes to type tells it from a script.
  "plain pane": { prompt: conversation(6), options: plain },
  script: { prompt: messages[0], options: plain },
}

for await (const message of query(kinds[kind])) {
  if (message.type === "result") {
    console.log(message.result)
    answered()
  }
}

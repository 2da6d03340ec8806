#!/bin/sh
# The whole loop, with the real command and real hooks, in a scratch repository.
# The agent is played by this script, which sends the payloads that Claude Code sends.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if [ -z "${DEMO_SEALED:-}" ]; then
	# The variables on the second line are for Windows.
	env -i DEMO_SEALED=1 HOME="$scratch" PATH="$PATH" LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1 \
		USERPROFILE="$scratch" TEMP="$scratch" SYSTEMROOT="${SYSTEMROOT:-}" PATHEXT="${PATHEXT:-}" \
		sh "$0"
	exit
fi

step() { printf '\n=== %s\n' "$1"; }
run() { printf '\n$ %s\n' "$*"; "$@" 2>&1; }
session=b23cac39-5d1e-4f7a-9c02-7e6f1a8d4b30
agent() {
	printf '{"session_id": "%s", "hook_event_name": "%s", %s}' "$session" "$1" "$2" |
		CLAUDE_PID=$terminal vault-memory hook claude >/dev/null
}
edit() {
	echo "# $1" >>"$1"
	agent PostToolUse "\"tool_name\": \"Edit\", \"tool_input\": {\"file_path\": \"$1\"}"
}

mkdir -p "$scratch/shop/wiki" "$scratch/shop/billing"
cd "$scratch/shop"
git config --global user.name Dev
git config --global user.email dev@example.com
git init -q -b main
echo 'The ledger is append-only.' >wiki/PROJECT.md
echo 'Invoices go out on Mondays.' >wiki/Billing.md

step "Set up"
run vault-memory init --agent claude
git add -A
VAULT_MEMORY=off git commit -qm "Start the shop"
git switch -qc feat/refunds

step "An agent works, is corrected, and its terminal is killed mid-turn"
sleep 120 &
terminal=$!
agent SessionStart '"source": "startup"'
agent UserPromptSubmit '"prompt": "Add partial refunds to the billing API."'
agent PostToolUse '"tool_name": "TodoWrite",
	"tool_input": {"todos": [{"content": "Add an idempotency key", "status": "pending"}]}'
edit billing/refund.py
git add -A
CLAUDE_CODE_SESSION_ID=$session git commit -qm "Add the refund model"
agent Stop '"last_assistant_message": "The model is in. I tried it with password=Tr0ub4dor-77x."'
agent UserPromptSubmit '"prompt": "No, never use floats for money. Use integer cents."'
agent PostToolUseFailure '"tool_name": "Bash", "tool_input": {"command": "pytest"},
	"error": "Exit code 1\nFAILED tests/test_refund.py::test_half_cent_rounding"'
agent Stop '"last_assistant_message": "Amounts are cents now. Half-cent rounding still fails."'
agent UserPromptSubmit '"prompt": "Finish the webhook retry, at most 5 attempts."'
edit billing/webhook.py
kill "$terminal"
wait "$terminal" 2>/dev/null || true
run vault-memory list sessions

step "Resume: what the next agent is given"
run vault-memory resume

step "Search"
run vault-memory search what fails in rounding

step "Promote: only what you name enters the wiki"
run vault-memory list feedback
run vault-memory promote fb-
run vault-memory promote claude:b23cac39
run cat wiki/Notes/*.md
run vault-memory audit

step "Guard: a pasted transcript cannot be committed"
cat >wiki/Chat.md <<'CHAT'
User: How should we round half a cent on a refund?
Assistant: Round half to even, so that errors cancel out over many refunds.
User: Does the bank do the same?
Assistant: Yes. Its settlement files round half to even, so the totals will match.
CHAT
git add wiki
if run git commit -m Notes; then exit 1; fi
run vault-memory lint --fix
run git commit -qm Notes
run vault-memory status

#!/bin/sh
# The program that hooks call in most tests. It hands its call to the server of
# in_process.py, and so spares the start of Python. If it is given no queue, it starts Python.
if [ ! -p "$VAULT_TEST_QUEUE" ] || [ "$1" = mcp ]; then
	exec @PYTHON@ -P -c 'import sys; del sys.argv[0]
from vault_tools.__main__ import main; sys.exit(main())' "$0" "$@"
fi

call=$VAULT_TEST_QUEUE.$$
{
	printf '%s\0' "$PWD" "$PPID" "$0" "$#" "$@"
	/usr/bin/env -0
} >"$call.request"
PATH=/usr/bin:/bin
cat >"$call.stdin"
mkfifo "$call.status"
exec 3<>"$call.status"
echo "$call" >"$VAULT_TEST_QUEUE"

read -r status <&3
[ ! -s "$call.stdout" ] || cat "$call.stdout"
[ ! -s "$call.stderr" ] || cat "$call.stderr" >&2
exit "$status"

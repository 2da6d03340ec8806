#!/bin/sh
# Written by `vault-memory init`: how this clone's hooks find the program, whatever their PATH.
# Version 4. A git hook renews this file, and our hook files, if it says otherwise.
# Git's hooks call it as `run hook git HOOK [ARG]...`, and agents as `run hook RUNTIME [ARG]...`
# or `run mcp [ARG]...`. `run notes-fit` is a test that does not start the program.
program=@PROGRAM@

# Succeeds only if the first entry of a session's start is sure to have room for the project notes,
# so that the further entries have nothing to print. `room` is what an earlier start worked out. It
# holds until a setting or a profile changes, so the entries may run in any order.
if [ "$1" = notes-fit ]; then
	room=.git/vault-memory/room
	[ "$0" -ef .git/vault-memory/run ] && [ -f $room ] && [ -f .vault-memory.toml ] || exit 1
	{ read -r bytes && read -r profile && read -r project_note; } <$room || exit 1
	[ "$profile" = "$VAULT_MEMORY_PROFILE" ] || exit 1
	IFS=
	set --
	for path in .vault-memory.toml .memory/profiles ./$project_note; do
		[ ! -e "$path" ] || set -- "$@" "$path"
	done
	doubts=$(find -L "$@" \( -cnewer $room -o -type f -size "+${bytes}c" \) -print) || exit 1
	[ -z "$doubts" ] || exit 1
	read -r _ # The payload: the client may not expect a closed pipe.
	exit 0
fi

# A checkout may be shared with a container. Then look on PATH, but never inside the repository.
if [ ! -x "$program" ]; then
	here=$(pwd -P)
	git_folder=$(CDPATH= cd -P "${0%[/\\]*}/.." && pwd -P)
	IFS=:
	for folder in $PATH; do
		case $folder in /*) ;; *) continue ;; esac
		[ -f "$folder/vault-memory" ] && [ -x "$folder/vault-memory" ] || continue
		case $(cd -P "$folder" && pwd -P)/ in "$here"/* | "${git_folder%/.git}"/*) continue ;; esac
		program=$folder/vault-memory
		break
	done
	unset IFS
fi

# An agent's hook, or the MCP server.
if [ "$2" != git ]; then
	[ "$GIT_WORK_TREE" ] || unset GIT_DIR # An alias sets it, and the agent may work elsewhere.
	[ "$1" = hook ] || exec "$program" "$@"
	[ -x "$program" ] || [ -L "$program" ] || exit 0
	"$program" "$@" && exit 0
	# A hook exits with 0 unless the program cannot start. A session's start says so, once.
	case "$* $(cat)" in
	*" --part "[2-9]" {"*) exit 0 ;;
	*'"'[Ss]'essionStart"'* | "hook $2 sessionStart "* | *'"hook_event_name":"start"'*) ;;
	*) exit 0 ;;
	esac
	case $2 in
@NOTICES@
	esac
	exit 0
fi

# A git hook. Only the lint may fail, and only if the program itself can start.
case $3 in
pre-commit | pre-merge-commit)
	[ -x "$program" ] && "$program" "$@" && exit 0
	"$program" --version >/dev/null 2>&1 && exit 1
	[ -x "$program" ] && cause="cannot start" || cause="is gone"
	echo "vault-memory $cause from $program, so the wiki was not checked." >&2
	echo 'Install it again, then run `vault-memory init`.' >&2
	;;
reference-transaction)
	# A pull sets ORIG_HEAD once, even when it brings nothing. But a rebase with nothing to do only
	# deletes REBASE_HEAD, as a rebase that is under way does for each commit.
	case "$4 $GIT_REFLOG_ACTION" in "committed pull"*) ;; *) exit 0 ;; esac
	read -r _ _ ref
	case $ref in
	ORIG_HEAD) ;;
	REBASE_HEAD)
		for state in rebase-merge/head-name rebase-apply/head-name; do
			[ ! -e "${GIT_DIR:-.git}/$state" ] || exit 0
		done
		;;
	*) exit 0 ;;
	esac
	[ ! -x "$program" ] || "$program" "$@"
	;;
*)
	# A rebase fires these for each commit, and then lists them all in one last call.
	for state in rebase-merge rebase-apply/rebasing; do
		[ ! -e "${GIT_DIR:-.git}/$state" ] || [ "$4" = rebase ] || exit 0
	done
	# A last argument of 0 means that files were checked out, and no branch.
	[ "$3 $6" = "post-checkout 0" ] || [ ! -x "$program" ] || "$program" "$@"
	;;
esac
exit 0

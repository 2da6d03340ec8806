#!/bin/sh
# Added by `vault-memory init`, which keeps an earlier hook as ../earlier-hooks/@HOOK@.
# Hook managers rename this file, so it takes only its folder from $0.
hooks="${0%[/\\]*}"
run="$hooks/../vault-memory/run"
input=
status=0
# What git sends these hooks can be read once, and each program that we call may want it.
case @HOOK@ in post-rewrite | pre-push | reference-transaction)
	while IFS= read -r line; do input="$input$line\n"; done
	;;
esac
# Run the hook that was here before.
if [ -x "$hooks/../earlier-hooks/@HOOK@" ] || [ -L "$hooks/../earlier-hooks/@HOOK@" ]; then
	earlier=$(CDPATH= cd "$hooks/../earlier-hooks" && pwd)
	# It may look beside itself, so link its neighbours in. Git for Windows makes a copy for a
	# link, and that copy is renewed each time.
	for file in "$hooks"/* "$hooks"/.[!.]*; do
		name=${file##*/}
		case ${name%.legacy} in *.sample | @HOOKS@) continue ;; esac
		if [ -e "$file" ] && [ ! -L "$earlier/$name" ]; then
			{ [ ! -e "$earlier/$name" ] && ln -s "../hooks/$name" "$earlier/$name"; } ||
				cp -R "$file" "$earlier/"
		fi 2>/dev/null
	done
	[ ! -x "$earlier/@HOOK@" ] || printf %b "$input" | "$earlier/@HOOK@" "$@" || status=$?
fi
# Git LFS installs its hooks only where there are none, so this one stands in for them.
case @HOOK@ in pre-push | post-checkout | post-commit | post-merge)
	uses_lfs=
	[ ! -d "$hooks/../lfs" ] || uses_lfs=yes
	[ @HOOK@ != pre-push ] || ! git config lfs.storage >/dev/null || uses_lfs=yes
	if [ "$uses_lfs" ] && [ ! -x "$hooks/../earlier-hooks/@HOOK@" ]; then
		if [ @HOOK@ != pre-push ]; then
			git lfs @HOOK@ "$@" 2>/dev/null
		elif git config filter.lfs.clean >/dev/null || git config filter.lfs.process >/dev/null; then
			printf %b "$input" | git lfs pre-push "$@" || status=$?
		fi
	fi
	;;
esac
# Every change to a ref fires this one, and only a pull is of interest.
[ @HOOK@ != reference-transaction ] || case $GIT_REFLOG_ACTION in pull*) ;; *) run= ;; esac
if [ -x "$run" ]; then
	printf %b "$input" | "$run" hook git @HOOK@ "$@" || status=1
fi
[ "$status" = 0 ] || exit "$status"
# End of what vault-memory added.

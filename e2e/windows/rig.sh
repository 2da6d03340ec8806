#!/bin/sh
# A Windows CPython and a native git.exe under wine, on Debian 12. See docs/platforms.md.
#
#   rig.sh FOLDER setup           once, as root; needs apt and micromamba
#   rig.sh FOLDER install         put this checkout's tracked files in the rig
#   rig.sh FOLDER test [ARG]...   run pytest there
#   rig.sh FOLDER run COMMAND...  run any Windows command there
set -eu

usage() {
	sed -n '4,7s/^# *//p' "$0" >&2
	exit 2
}

[ $# -ge 2 ] || usage
checkout=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
rig=$(cd "$1" && pwd)
action=$2
shift 2

drive_c=$rig/prefix/drive_c
python_version=3.14

# With none of the caller's environment, and no network but a loopback of its own, which asyncio
# needs. The C runtime is Microsoft's: wine's own does not say that a lock is busy.
sealed() {
	unshare --net sh -c 'ip link set lo up && exec "$@"' - \
		env -i ${utf8:+PYTHONUTF8=1} HOME="$rig/home" PATH=/usr/bin:/bin LANG=C.UTF-8 \
		WINEPREFIX="$rig/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;ucrtbase=n,b' \
		WINEPATH='C:\py;C:\py\Library\bin;C:\py\Scripts;C:\git' "$@"
}

# Through pipes: under wine, Python does not start if a standard stream is a file.
on_windows() {
	code_file=$(mktemp "$rig/code.XXXXXX")
	true | {
		code=0
		sealed wine "$@" 2>&1 || code=$?
		echo "$code" >"$code_file"
	} | cat
	code=$(cat "$code_file")
	rm "$code_file"
	return "$code"
}

set_up_wine() {
	apt-get -qq update
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
		wine wine64 gcc gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev make xz-utils iproute2
	mkdir -p "$rig/home" "$rig/d"
	sealed sh -c 'wineboot --init; wine winecfg -v win10; wineserver --wait'
	ln -sfn "$rig/d" "$rig/prefix/dosdevices/d:"
}

set_up_python() {
	MAMBA_ROOT_PREFIX="$rig/mamba" micromamba create --yes --prefix "$drive_c/py" \
		--platform win-64 --channel conda-forge "python=$python_version"
	rm -f "$drive_c/py/DLLs/_wmi.pyd" # Python can do without it, and it crashes wine.
}

# With package lists of its own, so that the system's stay as they are.
apt_for_sources() {
	apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$rig/apt/parts" \
		-o Dir::State::lists="$rig/apt/lists" -o Dir::Cache="$rig/apt" "$@"
}

# Debian's source of git, built for MinGW. It comes without the shell of Git for Windows.
set_up_git() (
	mkdir -p "$rig/apt/lists/partial" "$rig/apt/parts" "$rig/apt/git" "$drive_c/git"
	cd "$rig/apt"
	eval "$(apt-config shell sources Dir::Etc::sourceparts/d)"
	sed 's/^Types: deb$/Types: deb-src/' "$sources/debian.sources" >parts/source.sources
	apt_for_sources update
	apt_for_sources source --download-only git
	tar xf git_*.orig.tar.xz -C git --strip-components=1
	cd git
	# MinGW's headers have names in lower case.
	sed -i 's/NTSecAPI.h/ntsecapi.h/; s/<Psapi.h>/<psapi.h>/; s/<tlHelp32.h>/<tlhelp32.h>/' \
		wrapper.c compat/win32/trace2_win32_process_info.c
	# Wine's pipes have no name, which crashes this test for a terminal.
	sed -i 's/#ifdef DETECT_MSYS_TTY/#if 0/' compat/winansi.c
	cat >config.mak <<-'MAKE'
		CC = x86_64-w64-mingw32-gcc
		AR = x86_64-w64-mingw32-ar
		RC = x86_64-w64-mingw32-windres -O coff
		CFLAGS = -O0 -w
	MAKE
	make -s -j"$(nproc)" uname_S=MINGW uname_R=2 MSYSTEM=MINGW64 NO_OPENSSL=1 NO_CURL=1 \
		NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_TCLTK=1 NO_PERL=1 USE_LIBPCRE= \
		USE_NED_ALLOCATOR= USE_GETTEXT_SCHEME= LDFLAGS=-static git.exe
	cp git.exe "$drive_c/git/"
	rm -rf "$rig/apt"
)

# Rust's extensions, which the MCP library has, need this one function. Wine 8 lacks it.
set_up_random() {
	x86_64-w64-mingw32-gcc -shared -o "$drive_c/py/bcryptprimitives.dll" -x c - <<-'C'
		#include <windows.h>
		#include <ntsecapi.h>
		__declspec(dllexport) BOOL ProcessPrng(PBYTE data, SIZE_T size) {
			return RtlGenRandom(data, size);
		}
	C
}

install() {
	rm -rf "$drive_c/source" "$drive_c/wheels"
	mkdir "$drive_c/source"
	(cd "$checkout" && git ls-files -z | tar c --null -T -) | tar x -C "$drive_c/source"
	pip wheel -q --no-deps --wheel-dir "$drive_c/wheels" "$drive_c/source"
	wheel=$(echo "$drive_c"/wheels/*.whl)
	# This pip reads markers as on Linux, so what only Windows needs is named.
	pip install -q --upgrade --no-compile --target "$drive_c/py/Lib/site-packages" \
		--platform win_amd64 --python-version "$python_version" --only-binary :all: \
		"${wheel}[mcp]" pytest pytest-xdist colorama psutil pywin32
	# Only Windows' own pip writes vault-memory.exe.
	[ -e "$drive_c/py/Scripts/vault-memory.exe" ] || on_windows python -m pip install -q \
		--no-index --no-deps --no-compile --ignore-installed --find-links 'C:\wheels' vault-memory
}

case $action in
setup)
	[ -e "$rig/prefix/dosdevices/d:" ] || set_up_wine
	[ -e "$drive_c/py/python.exe" ] || set_up_python
	[ -e "$drive_c/git/git.exe" ] || set_up_git
	set_up_random
	;;
install) install ;;
test)
	cd "$drive_c/source"
	utf8=yes # For the tests' own files. They do not pass it on to the command.
	# -P keeps the sources off the path, so that it is the wheel that is tested.
	on_windows python -P -m pytest -o 'pythonpath=tests e2e/windows' -p without_shell \
		--basetemp 'C:\tests' "$@"
	;;
run) on_windows "$@" ;;
*) usage ;;
esac

#!/bin/sh
# Names a missing tool and its fix before a build starts. It is not in Go, as Go may be what is missing.
#   require.sh go | cgo | python | modules PACKAGE... | writable VARIABLE FOLDER...
set -eu

fail() {
	printf 'match2: %s\n' "$*" >&2
	exit 1
}

require_go() {
	system=$(uname -s)
	case $system in
	Linux | Darwin) ;;
	*) fail "$system is not supported; use Linux or macOS, or on Windows WSL 2" ;;
	esac
	while read -r word wanted && [ "$word" != go ]; do :; done <go.mod
	fix="install Go $wanted or later (https://go.dev/doc/install) and put it on PATH"
	command -v go >/dev/null || fail "Go is missing; $fix"
	# An older Go refuses go.mod, or fails to download a newer one.
	said=$(go list -m 2>&1) || fail "this Go cannot build the project: $said; $fix"
}

# Without a compiler, Go would quietly turn cgo off and build programs that cannot score.
require_cgo() {
	[ "${CGO_ENABLED:-}" != 0 ] || fail "scoring needs cgo; unset CGO_ENABLED"
	compiler=$(go env CC)
	# shellcheck disable=SC2086 # CC may hold flags.
	said=$(printf '#include <stdlib.h>\nint main(void) { return 0; }\n' | $compiler -x c -o /dev/null - 2>&1) ||
		fail "the C compiler $compiler is missing or does not work ($said); install one" \
			"(on Debian or Ubuntu: apt install build-essential; on macOS: xcode-select --install), or name it in CC"
	[ "$(go env CGO_ENABLED)" = 1 ] ||
		fail "Go has cgo turned off, which scoring needs; build for this machine, without GOOS and GOARCH, and run: go env -u CGO_ENABLED"
}

require_python() {
	fix="install it (on Debian or Ubuntu: apt install python3-venv)"
	python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
		fail "the trainer needs Python 3.11 or later as python3; $fix"
	python3 -c 'import ensurepip, venv' 2>/dev/null || fail "the trainer needs Python's venv with pip; $fix"
}

require_modules() {
	go list -deps -f '{{""}}' "$@" >/dev/null ||
		fail "Go could not load the packages. If a download failed, check the network and GOPROXY, and run make again;" \
			"docs/install.md tells how to build without a network"
}

# A folder that does not exist yet is judged by the nearest one above it.
require_writable() {
	variable=$1
	shift
	for folder; do
		[ -n "$folder" ] || fail "$variable is empty; set it to a folder"
		nearest=$folder
		while [ ! -e "$nearest" ]; do nearest=$(dirname "$nearest"); done
		[ -d "$nearest" ] && [ -w "$nearest" ] || fail "cannot write to $folder; choose another $variable"
	done
}

tool=$1
shift
"require_$tool" "$@"

#!/bin/sh
# Puts a release's folder into PREFIX/lib/match2 and links to its programs into PREFIX/bin, or removes them.
# It never replaces or removes a file that came from elsewhere.
#   prefix.sh check | uninstall | install FOLDER, with PREFIX and DESTDIR in the environment
set -eu
umask 022

fail() {
	printf 'match2: %s\n' "$*" >&2
	exit 1
}

case $PREFIX in
'') fail "PREFIX is empty; set it to a folder" ;;
/*) ;;
*) PREFIX=$PWD/$PREFIX ;;
esac
bin=${DESTDIR:-}$PREFIX/bin
lib=${DESTDIR:-}$PREFIX/lib
folder=$lib/match2

is_ours() {
	if [ "$1" = "$folder" ]; then
		# A checkout has the notices too.
		[ -f "$1/THIRD_PARTY_NOTICES.md" ] && [ ! -e "$1/go.mod" ]
	else
		case $(readlink "$1") in */lib/match2/"${1##*/}") ;; *) return 1 ;; esac
	fi
}

do_check() {
	scripts/require.sh writable PREFIX "$bin" "$lib"
	for path in "$bin/match2" "$bin/weaviate" "$folder"; do
		if [ -e "$path" ] || [ -L "$path" ]; then
			is_ours "$path" || fail "$path is there already, and not from make install; move it away, or choose another PREFIX"
		fi
	done
}

# An earlier installation is replaced only once the new one is whole. Programs that run from it go on running.
do_install() {
	do_check
	mkdir -p "$bin" "$lib"
	work=$(mktemp -d "$lib/.match2-XXXXXX")
	trap 'rm -rf "$work"' EXIT
	trap 'exit 130' INT TERM
	cp -R "$1" "$work/new"
	[ ! -e "$folder" ] || mv "$folder" "$work/old"
	mv "$work/new" "$folder"
	# Relative links let a staged prefix be moved, but would lead elsewhere from a bin that is itself a link.
	target=../lib/match2
	[ ! -L "$bin" ] || target=$PREFIX/lib/match2
	ln -sf "$target/match2" "$target/weaviate" "$bin/"
	echo "Installed match2 and weaviate in $bin"
	[ -z "${MATCH2_ONNXRUNTIME:-}" ] || echo "No runtime library was installed: keep MATCH2_ONNXRUNTIME set."
	case :$PATH: in
	*:"$bin":*) ;;
	*) [ -n "${DESTDIR:-}" ] || echo "Add that folder to PATH: export PATH=\"$bin:\$PATH\"" ;;
	esac
}

do_uninstall() {
	removed=
	for path in "$bin/match2" "$bin/weaviate" "$folder"; do
		if is_ours "$path"; then
			rm -rf "$path"
			echo "Removed $path"
			removed=yes
		fi
	done
	[ -n "$removed" ] || echo "Nothing is installed in ${DESTDIR:-}$PREFIX; give the PREFIX that make install had."
}

step=$1
shift
"do_$step" "$@"

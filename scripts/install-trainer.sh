#!/bin/sh
# Installs the trainer and the tests' Python tools in .venv. A first installation that fails leaves no part of it.
#   install-trainer.sh UV_VERSION
set -u

[ -d .venv ] || trap 'rm -rf .venv' EXIT
trap 'exit 130' INT TERM

if python3 -m venv .venv &&
	.venv/bin/python -m pip install --quiet --disable-pip-version-check "uv==$1" &&
	.venv/bin/uv pip install --quiet --python .venv --constraints train/constraints.txt --editable 'train[dev]'; then
	trap - EXIT
	exit 0
fi
echo "match2: the trainer was not installed. Check the network, the package index (PIP_INDEX_URL and UV_DEFAULT_INDEX)" \
	"and the disk's room, and run make again; docs/install.md tells how to install without a network" >&2
exit 1

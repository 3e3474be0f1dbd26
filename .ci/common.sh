# Sourced by the scripts beside it. Moves to a scratch copy of the checkout, with nothing built.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/checkout"
git ls-files -z --cached --others --exclude-standard |
    tar --create --null --files-from=- --ignore-failed-read |
    tar --extract --directory="$scratch/checkout"

unset PYTHONPATH NX_NEO_BOUNDSCHECK
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 OPENBLAS_NUM_THREADS=1
export CPPFLAGS="-Wall -Werror" # unlike CFLAGS, this adds to Python's own flags

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

checkout=$PWD
cd "$scratch/checkout"

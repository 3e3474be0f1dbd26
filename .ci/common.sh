# Sourced by the scripts beside it. Moves to a scratch copy of the checkout, with nothing built.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/checkout"
git ls-files -z --cached --others --exclude-standard |
    tar --create --null --files-from=- --ignore-failed-read |
    tar --extract --directory="$scratch/checkout"
cd "$scratch/checkout"

unset PYTHONPATH NX_NEO_BOUNDSCHECK
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 OPENBLAS_NUM_THREADS=1
export CPPFLAGS="-Wall -Werror" # unlike CFLAGS, this adds to Python's own flags

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# Prints the requirements of the package and of the given extras, to install without building it.
requirements() {
    python3 - "$checkout/pyproject.toml" "$@" <<'PYTHON'
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path(sys.argv[1]).read_text("utf-8"))["project"]
for group in project["dependencies"], *(project["optional-dependencies"][x] for x in sys.argv[2:]):
    print(*(line for line in group if not line.startswith("nx-neo")), sep="\n")
PYTHON
}

# Run where no source can hide the installed package.
main_job() {
    python -I -c '
import networkx as nx, nx_neo
G = nx.compose(nx.complete_graph(8), nx.complete_graph(range(7, 15)))
for arguments in (), (2, 1 / 15, 0):
    communities = nx_neo.neo_communities(G, *arguments, seed=0)
    print(communities, "from", nx_neo.__file__)
    assert communities == [set(range(8)), set(range(7, 15))]
'
}

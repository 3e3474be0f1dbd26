"""Stops the import of a checkout whose extensions are not compiled, and says what to do."""

from importlib.util import find_spec
from pathlib import Path

if find_spec("nx_neo._core._memberships") is None:
    raise ImportError(
        f"nx_neo in {Path(__file__).parents[2]} is not built for this Python: run "
        "`pip install -e .` in that directory. If you have installed nx_neo already, start "
        "Python in another directory, so that the source does not hide it"
    )

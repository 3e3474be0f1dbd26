"""Measure every table of docs/benchmarks.md and docs/papers.md.

    pip install ".[bench]"
    python benchmarks [FOLDER] [--write]

Without a data folder this measures the tables that need only generated data. It runs quality.py,
papers.py and speed.py in turn, and each of those has options of its own.
"""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(
    description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("folder", nargs="?")
parser.add_argument("--write", action="store_true", help="put the tables in docs/ and README.md")
parser.parse_args()
for script in "quality.py", "papers.py", "speed.py":
    if status := subprocess.call([sys.executable, Path(__file__).with_name(script), *sys.argv[1:]]):
        sys.exit(status)

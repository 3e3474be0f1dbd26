"""Redraw the pictures of the README and the manual, by running the code that they illustrate.

    pip install -e ".[test,browser]"
    python docs/pictures.py [FOLDER]

They go into FOLDER, by default docs/. The explorer's needs `chromium` on the path, or its path in
NX_NEO_BROWSER.
"""

import contextlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def photograph(page: Path, picture: str) -> None:
    """Open Thenardier's community in the explorer, and take a screenshot."""
    reader = runpy.run_path(str(ROOT / "tests/plot/browser.py"))["Reader"]
    program = os.environ.get("NX_NEO_BROWSER") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        tab = browser.new_page(viewport={"width": 1100, "height": 680}, offline=True)
        tab.goto(page.resolve().as_uri())
        view = reader(tab)
        view.search("Thenardier")
        view.click_row("#")
        tab.mouse.move(0, 0)
        tab.screenshot(path=picture)


def main() -> None:
    """Draw in a scratch folder, since the pages write other files too, and keep the pictures."""
    folder = Path(sys.argv[1] if sys.argv[1:] else ROOT / "docs").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        subprocess.run([sys.executable, ROOT / "examples/karate.py"], check=True)
        for page in "drawing.md", "results.md":
            exec("\n".join(BLOCK.findall((ROOT / "docs" / page).read_text("utf-8"))), {})
            plt.close("all")
        photograph(Path("les_miserables.html"), "explorer.png")
        for picture in Path().glob("*.png"):
            print(shutil.copy(picture, folder))


if __name__ == "__main__":
    main()

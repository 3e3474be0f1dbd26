"""A reader of a page, who clicks, points and types in Chromium."""

import re

import numpy as np

MODEL = "Bokeh.documents[0].get_model_by_name"
# Where a point of the data lies in the window.
PIXEL = f"""([x, y]) => {{
    const plot = Bokeh.index.find_one({MODEL}("plot"));
    const {{left, top}} = plot.el.getBoundingClientRect();
    return [left + plot.frame.x_scale.compute(x), top + plot.frame.y_scale.compute(y)];
}}"""
CELLS = """rows => rows.sort((a, b) => a.offsetTop - b.offsetTop).map(
    row => [...row.children].sort((a, b) => a.offsetLeft - b.offsetLeft).map(c => c.textContent)
)"""
# The left, top, right and bottom of each label, as Bokeh has laid it out.
LABELS = f"""() => {{
    const plot = Bokeh.index.find_one({MODEL}("plot"));
    const {{left, top}} = plot.el.getBoundingClientRect();
    const renderer = plot.model.renderers.find(r => r.data_source.name === "labels");
    const {{glyph}} = Bokeh.index.find_one(renderer);
    return glyph.labels.map((_, i) => {{
        const x = left + glyph.sx[i] + glyph.x_offset.get(i) - glyph.swidth[i] / 2;
        const y = top + glyph.sy[i] + glyph.y_offset.get(i) - glyph.sheight[i] / 2;
        return [x, y, x + glyph.swidth[i], y + glyph.sheight[i]];
    }});
}}"""
SETTLED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Reader:
    def __init__(self, tab, frame=None):
        self.tab, self.frame = tab, frame or tab.main_frame
        self.frame.wait_for_function(f"window.Bokeh?.documents[0] && {MODEL}('heading').text")
        self.frame.evaluate(SETTLED)

    def text(self, name):
        return self.frame.evaluate(f"{MODEL}('{name}').text")

    def column(self, layer, field):
        return self.frame.evaluate(f"[...{MODEL}('{layer}').data.{field}]")

    def rows(self):
        """The cells of the table, as the browser shows them."""
        return self.frame.locator(".slick-row").evaluate_all(CELLS)

    def point_at(self, start):
        """Move the mouse to the disc whose tooltip starts so, or just inside the rim of a ring."""
        tips = self.column("discs", "tip")
        i = [tip.startswith(start) for tip in tips].index(True)
        x, y, radius = (np.array(self.column("discs", field)) for field in ("x", "y", "radius"))
        spot = x[i] + 1j * y[i]
        if re.search(r"members?, in \d+ parts?", tips[i]):
            rim = spot + 0.97 * radius[i] * np.exp(1j * np.arange(0, 6.3, 0.1))
            free = abs(rim[:, None] - (x + 1j * y)[radius < radius[i]]) - radius[radius < radius[i]]
            spot = rim[free.min(axis=1).argmax()]
        at = self.frame.evaluate(PIXEL, [spot.real, spot.imag])
        if self.frame.parent_frame:
            box = self.frame.frame_element().bounding_box()
            at = at[0] + box["x"], at[1] + box["y"]
        self.tab.mouse.move(*at)
        return at

    def tooltip(self, start):
        self.point_at(start)
        return self.frame.locator(".bk-tooltip-content", has_text=start).inner_text()

    def click(self, start):
        self._go(lambda: self.tab.mouse.click(*self.point_at(start)))
        self.tab.wait_for_timeout(300)  # or Bokeh takes the next click for half of a double one

    def click_row(self, text):
        self._go(self.frame.locator(".slick-cell", has_text=text).first.click)

    def press(self, button):
        self._go(self.frame.get_by_role("button", name=button).click)

    def search(self, text):
        box = self.frame.get_by_placeholder("Find a node")
        box.click()
        box.press_sequentially(text)
        self._go(lambda: box.press("Enter"))

    def _go(self, action):
        """Act, and wait until another view is drawn."""
        state = f"{MODEL}('heading').text + {MODEL}('caption').text"
        before = self.frame.evaluate(state)
        action()
        self.frame.wait_for_function(f"before => {state} !== before", arg=before)
        self.frame.evaluate(SETTLED)

"""Graphs to draw, and ways to read a picture."""

import networkx as nx
import numpy as np


def caves(k, size):
    """A ring of cliques, each community with one node of the next, and two outliers."""
    G = nx.ring_of_cliques(k, size)
    G.add_edge(0, "leaf")
    G.add_node("isolated")
    return G, [{v % (k * size) for v in range(j * size, (j + 1) * size + 1)} for j in range(k)]


def pixels(ax):
    ax.figure.canvas.draw()
    return np.array(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255


def color_at(ax, point, shift=(0, 0)):
    """The colour `shift` pixels away from a data point."""
    image = pixels(ax)
    x, y = (ax.transData.transform(point) + shift).astype(int)
    return tuple(image[y, x])


def texts(artists):
    return [text.get_text() for text in artists]


def legend(ax):
    return texts(ax.get_legend().get_texts())


def collections(ax, kind):
    return [c for c in ax.collections if isinstance(c, kind)]

"""The tree of merges, and the cuts of it that give communities.

Read `tree.py` first, and then `default.py`, which chooses the default scale. `scales.py` cuts at a
given number, `bounds.py` within given sizes, and `levels.py` at every scale that `evidence.py`
finds more than chance. `_linkage.pyx` builds the tree, and `_borders.pyx` measures its borders.
`measures.py`, with `_measures.pyx`, describes communities, and `components.py` components.
"""

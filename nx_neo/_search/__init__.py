"""Finds the communities that a graph has at its default scale.

Read in this order:

- `default.py` partitions the graph by the tree, and hands each component to the next file.
- `component.py` lets the model say who is shared and who is out, or that there are no communities.
- `overlap.py` and `faint.py` let the model search by itself, where a partition cannot serve.
- `cliques.py` and `hubs.py` add what anyone can see and the model cannot.

`found.py` is the result.
"""

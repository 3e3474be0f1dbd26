"""Finds the communities of a few nodes, and reads only the part of the graph around them.

`search.py` is the algorithm, and `ball.py` gathers the nodes that it works on.
"""

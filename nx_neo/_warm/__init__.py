"""Warm starts, which change what has changed and nothing else.

Earlier communities may be at any scale, so they are not judged afresh. A step is taken only if the
edges call for it now, and if enough of them have changed that they may not have called for it
before. So each node has a *change*: the share of its edge weight that may differ, from 0 to 1.

Read `resume.py` first, which is the whole algorithm and moves the members. `regroup.py` lets
communities split, begin, merge and end.
"""

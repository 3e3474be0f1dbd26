"""A statistical model of overlapping communities, which says who is shared and who is out.

Read in this order:

- `model.py` defines the model, and has a method for each step that changes it.
- `search.py` puts those steps together: the search for a cover, and sampling.

The compiled files do the work of the steps. `_state` holds the cover and its sums, and `_fitting`
fits the parameters. `_choice`, `_neighbourhood` and `_node_moves` move one node, in that order of
detail. `_partners` and `_community_moves` merge and delete communities, and `_seeds` adds them.
"""

"""The stages of a call on a graph, from checked input to the record of its result.

Every call passes through these, in this order:

- `job.py` checks the input, and holds what all stages share.
- `draft.py` finds the communities, and takes them to the scale that was asked for.
- `finish.py` meets the budgets, runs NEO-K-Means and LRSDP, and builds the record.
- `caveats.py` warns if the result is probably not what the caller wanted.

Each of the other files serves one argument or one public function:

- `scale.py` serves `k` and `resolution`, and `sizes.py` serves `min_size` and `max_size`.
- `unshared.py` serves an `alpha` that leaves little room for overlap.
- `warm.py` serves `init`, `known.py` serves `fixed`, and `runs.py` serves `n_init`.
- `features.py` and `signs.py` read node features and negative weights.
- `nesting.py` serves `neo_hierarchy`, and `stability.py` serves `quality.stability`.
"""

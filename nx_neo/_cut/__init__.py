"""Lowers the extended normalized cut of a graph: the starts, and the one refiner.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `methods` is the entry. It offers the papers' method and the guided one.
2. `objective` writes the cut as NEO-K-Means, `rules` says what a move must obey, and `limits`
   holds every tuned number.
3. `refinement` is the refiner: steps of NEO-K-Means, exact moves and LRSDP. It lists the pairs that
   may change in `candidates` (`_candidates`), changes them in `moves` (`_moves`), and finds copies
   in `guards` (`_guards`). `open_relaxation` is LRSDP for a guided call.
4. `start` and `guided_start` bring a cover within the budget. Both add members by `growth`
   (`_growth`). `forcing` is the last resort of a guided start.
5. `multilevel` finds the papers' first partition. Its phases are in `levels` (`_contraction`,
   `_local_moving`, `_score`), and `plain_parts` handles graphs with exactly k plain parts.
6. `diagnostics` warns of the flaws that a budget has forced.
"""

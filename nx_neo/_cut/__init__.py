"""Lowers the extended normalized cut of a graph: brings a start within the budget, and refines it.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `methods` is the entry. It offers the papers' method and the guided one.
2. `objective` writes the cut as NEO-K-Means, and `rules` says what every move must obey.
3. `refinement` is the refiner: NEO-K-Means, exact moves and LRSDP. It lists the pairs that may
   change in `candidates` (`_candidates`), and changes them in `moves` (`_moves`).
   `open_relaxation` is LRSDP for a guided call.
4. `start` and `guided_start` bring a cover within the budget. Both add members by `growth`
   (`_growth`). `forcing` is the last resort of a guided start.
5. `diagnostics` warns of the flaws that a budget has forced.
"""

"""Several runs of one call, side by side, and the choice among them."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import combinations

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.warnings import held_warnings, warn
from nx_neo._pipeline.finish import Outcome
from nx_neo._pipeline.job import Job
from nx_neo._scores.agreement import two_sided_f1


def best_run(job: Job, run: Callable[[Job], Outcome]) -> Outcome:
    """Return the outcome to keep of `n_init` runs, and issue the warnings of that run alone."""
    count = job.options.n_init
    if count == 1 or not job.graph.n:
        return run(job)
    # The first run is that of n_init=1, so more runs never end at a higher cut.
    seeds = deepcopy(job.rng).integers(1 << 63, size=count - 1)
    rngs = [job.rng, *map(np.random.default_rng, seeds)]

    def run_quietly(number: int, workers: Workers) -> tuple[Outcome, list[str]]:
        with job.bar.phase("runs"), held_warnings() as messages:
            return run(job.for_run(rngs[number], workers)), messages

    results = job.workers.map_runs(run_quietly, count)
    fits = [outcome.fit for outcome, _ in results]
    if job.needs_draft:  # the cut would favour the run with the fewest and largest communities
        kept = _most_typical([fit.state.memberships for fit in fits])
    else:
        kept = int(np.argmin([fit.objective for fit in fits]))
    outcome, messages = results[kept]
    for message in messages:
        warn(message)
    return outcome


def _most_typical(covers: Sequence[Memberships]) -> int:
    """Return the place of the cover that agrees best with all the others."""
    matrices, agreement = [cover.matrix() for cover in covers], np.zeros(len(covers))
    for i, j in combinations(range(len(covers)), 2):
        agreement[[i, j]] += two_sided_f1(matrices[i], matrices[j])
    return int(agreement.argmax())

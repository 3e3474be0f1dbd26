"""The numbers that steer the model. benchmarks/model_ablation.py measures what each stage gains."""

# The prior, in nats or as pseudo-counts.
COMMUNITY_COST = 2.0  # about that of stating a size and a density; faint ones split without it
PRIOR_MASS = 10.0  # edge ends at the typical cohesion, which steady that of a small community
MOST_COHESION = 0.8  # or one edge that leaves a clique would count as a second membership
PRIOR_NODES = 4.0  # spread over the numbers of memberships, so that none is impossible
PRIOR_OUTLIERS = 0.3  # against 1/m^2.5 for m memberships
# P(m + j) is at least TAIL_SHARE·P(m)·TAIL_RATIO^j, so that a lone hub can get all its communities.
TAIL_SHARE, TAIL_RATIO = 0.2, 0.7
LEAST_OUTLIERS = 0.15  # P(0), or a cover that has placed every node would never let one go
HUB_EVIDENCE = 2.0  # nats against being an outlier, for each mean degree above the mean
FEW_NODES = 20.0  # the likelihood weighs 1 + (this/n)², or two 4-cliques could not outweigh a prior
MOST_WEIGHT = 3.0  # in a node's choice; with more, the end of a bridge would join both sides
LEAST_SPARSITY = 0.3  # Poisson rates under-rate a dense graph by 1 − density, down to this

# Overlap has a return: its gain for each nat that it takes to say which community made an edge end,
# over a partition's gain for each edge end. Planted overlap mostly returns more than FAIR_RETURN.
# Less is what a partition leaves over in a social graph, and is charged up to OVERLAP_COST a nat.
FAIR_RETURN = 1.2
OVERLAP_COST = 0.8
HUB_DEGREE = 2.0  # in mean degrees. A hub has more, and is not charged for those

# A node may be in its communities by chance if they hold more than WIDE of all memberships, and it
# gives them less than THIN of the edges that their other members do.
WIDE = 0.1
THIN = 0.6
DENSE = 0.25  # outliers of which this share of pairs is linked are no noise

# The search.
START_RESOLUTION = 1 / 3  # times √n: fine, since merging is easy and splitting is not
LARGEST_SEED = 24  # sweeps grow it from there
SEED_TIE = 0.5  # the links that a seed's next node needs, as a share of a member's
CLIQUE_TIE = 0.8  # the same for the first seeds, which must not cross from clique to clique
PROGRESS = 0.003  # rounds of seeding and pruning go on while the posterior rises by this share
MOST_ROUNDS = 12
CLEAR = 0.1  # nats an edge; a start that explains less may have missed large communities
MOST_SPECTRAL = 64  # eigenvectors; more communities are small enough for seeds
CALM = 0.03  # a node that is expected to make fewer changes is visited only now and then
NESTED = 0.8  # a community with this share of its nodes in another is a part of that one
SHRINKAGE = 0.25  # the share of the communities that may be forced out before nodes settle again
SAMPLES = 16  # sweeps that are averaged
MEMBER = 0.4  # the frequency from which a pair is a membership; F1 is highest just below a half
PLACED = 0.5  # the frequency from which a node is in some community
MIN_SIZE = 3  # a single edge is no community

# Up to this many edges a call takes well under a second, so it makes a second start, at least
# SMALL_ROUNDS rounds from each, and twice the samples.
SMALL_GRAPH = 60_000
SMALL_ROUNDS = 4

# Splits and levels.
RESOLUTION_STEP = 2**0.5  # between two groupings that are tried
LEVEL_GROWTH = 1.5  # of k from a level to the next, at least; any less would look the same
LARGEST_PARENT = 0.8  # as a share of the mass; beyond it a level is one giant with whiskers

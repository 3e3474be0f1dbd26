"""The numbers that steer the model. benchmarks/model_ablation.py measures what each stage gains."""

# The prior.
PRIOR_STUBS = 10.0  # at the region's cohesion, which steady that of a small community
PRIOR_NODES = 4.0  # in each class of degree, so that no number of memberships is impossible
PRIOR_OUTLIERS = 0.3  # of those, at a degree far below the mean
LEAST_LEAK = 0.2  # of shared members, or a community of everyone could replace the background
MOST_MEMBERSHIPS = 64  # of a node, so that no hub costs its square

# Overlap has a return: its gain for each nat that it takes to say which community made an edge end,
# over a partition's gain for each edge end. Planted overlap returns 1.3 or more, and what a
# partition leaves over in a social graph about 0.5 to 1.
FAIR_RETURN = 1.2
OVERLAP_COST = 1.5  # for each such nat, where overlap returns nothing
HUB_DEGREE = 2.0  # in mean degrees; hubs do bridge, so they are charged for no more edges

# What is reported.
MEMBER = 0.4  # the frequency from which a pair is a membership; F1 is highest just below a half
PLACED = 0.25  # of the samples; a node that is in some community so often is no outlier
MIN_SIZE = 3  # a single edge is no community
NESTED = 0.8  # a community with this share of its nodes in another is a part of that one
HOME = 1 / 3  # of a usual member's edges; an outlier with as many into a community belongs there
LEFT_OUT = 0.25  # of a region's volume; more outliers are searched for bottlenecks
TREE_DEGREE = 3  # with fewer edges a node, a graph is nearly a tree
SEALED = 0.02  # of the volume outside a giant; with fewer edges to it, that is searched alone
CHAIN_DEGREE = 8  # at most, in a chain of cliques; the model itself sees larger cliques
BORDER = 0.6  # the assortativity of a plain one; a random graph of degree 4 stays below

# How hard to search.
START_RESOLUTION = 1 / 3  # times √n: fine, since merging is easy and splitting is not
COARSE_RESOLUTION = 6.0  # among outliers; finer than modularity's, for the same reason
LARGE_PART = 0.7  # of the usual size of Louvain's parts there; a smaller one is left to seeds
TWIG = 0.1  # of the usual size; a smaller part of a community is chance if it is nearly a tree
DIVISION = 2 / 3  # the resolution inside a community; at 1, chance divides its sparse parts too
LARGEST_SEED = 24  # sweeps grow it from there
CLIQUE_TIE, SEED_TIE = 0.8, 0.5  # the share of a member's links that a seed's next node needs
UNSURPRISING = 0.5  # an edge that the degrees expect so often starts no seed
GREAT_HUB = 4.0  # in mean degrees; seeds around one undo more than they find
PLAIN_EVIDENCE = 0.5  # nats an edge end; with more, nodes settle without a sample first
PROGRESS, MOST_ROUNDS = 0.04, 16  # rounds go on while the evidence changes by this share
SHORTLIST = 0.25  # of the links that a member would have; a node does not try one with fewer
RIVALS = 8  # the most that it tries, beyond half as many as it has
CALM = 4.0  # nats; a node whose choice is safer is passed over until its neighbours move
CHANGED = 0.05  # of a community's mass, after which it is tried for pruning again
LEAST_TIE = 0.03  # of two communities' masses; with fewer links no merge can pay
SAMPLES, SAMPLES_A_FIT = 12, 4  # sweeps that are averaged at most, and between two refits
ENOUGH = 0.003  # the variance of a pair's frequency, at which sampling stops early

# Warm starts.
PLAIN = 2.0  # times the cost of a community; another seed often finds a gain that is smaller
THIN = 0.15  # of the links that chance puts between a community's parts; with more it is whole
MOST_CHANGE = 1 / 3  # of the volume
SOWINGS = 3  # rounds of seeds among new nodes

# Faint regions.
FAINT = 1.0  # nats of evidence for each node
LEAST_FAINT = 40  # nodes; a smaller region has no room for faint communities
MOST_SPECTRAL = 32  # eigenvectors; more communities are small enough for seeds
STARK = 6  # a power of the tempered weights at which the light edges hardly count
FAINT_RESOLUTION = 3.0  # of their starts, which are finer than modularity's as they only merge
MERGE_DOUBT = 0.2  # nats a member; the entropy that a merge loses, and the objective leaves out
CHAINS = 4  # with fewer, all of them can agree on the same mistake

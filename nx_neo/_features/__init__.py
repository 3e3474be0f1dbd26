"""Node features: what the edges confirm of them, as a sparse kernel.

Read in this order:

1. `reduction` joins all features into one narrow matrix.
2. `factors` finds the directions in it along which linked nodes agree.
3. `kernel` links the nodes that are near each other in those directions.
4. `classes` divides communities by the features alone, when the edges give fewer than k.
"""

"""A statistical model of overlapping communities, which estimates k, memberships and outliers."""

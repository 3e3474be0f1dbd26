"""The parts of a picture. Only the layout and what it imports work without matplotlib.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. A picture of nodes: `scene` chooses the nodes and `edges` the edges. `layout` (`_springs`) places
   them, in discs from `packing` (`_packing`). `marks`, `labels` and `legend` draw them.
2. A map of communities: `ties` measures how they are joined, `atlas` places them, and `overview`
   draws them.
3. An alluvial diagram: `flow_layout` places its bars and ribbons, and `flow` draws them.
4. A picture of vectors: `projection` puts the rows in the plane.

`colors`, `frame`, `text` and `ranking` are small tools that the pictures share.
"""

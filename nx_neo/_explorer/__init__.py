"""The page of `explore`: its data, its Bokeh models, and the script that joins them.

Read in this order:

1. `content` and `nodes` make the columns of data that the page holds. `subgraph` chooses the
   communities for the page of a subgraph.
2. `page` builds the Bokeh models, which start empty.
3. In the browser, `views.js` computes what a view shows, `labels.js` places its labels, and
   `controls.js` fills the models and answers events.
"""

"""The page of `explore`: its data, its Bokeh models, and the script that joins them."""

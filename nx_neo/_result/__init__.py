"""What a `Cover` holds, and its forms as a file, a table and HTML.

Read `record` first. It is the data, and each of the others gives it one form:

- `file` is the JSON format. `names` encodes the nodes for it, and `disk` writes it safely.
- `tables` makes the pandas tables.
- `display` makes the line of text and the HTML that a notebook shows.
"""

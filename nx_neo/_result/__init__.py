"""What a `Cover` holds, and its forms as a file, a table and HTML."""

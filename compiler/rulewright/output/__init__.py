"""What `build` and `export` write: whole folders, and a book as JSON or CSV."""

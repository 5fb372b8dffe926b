"""The review board: the database in a browser."""

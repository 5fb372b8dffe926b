"""All SQL, the migrations and the cassette files."""

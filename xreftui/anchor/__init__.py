"""Finding a listing's rows in today's source."""

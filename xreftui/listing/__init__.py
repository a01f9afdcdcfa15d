"""Reading: bytes in, batches of rows out."""

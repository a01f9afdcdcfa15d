"""How much input is accepted. Each limit is far above real listings, and docs/formats.md states them."""

MIB = 1 << 20

LINE_BYTES = 64 * MIB
PAGE_BYTES = 64 * MIB  # one HTML page, which is parsed whole
JSON_BYTES = 256 * MIB  # one JSON document, on however many lines
TOTAL_BYTES = 4096 * MIB
NESTING = 200
SKIPPED_LINES = 20_000  # before the first reference, unless the format was named
SKIPPED_LOG_LINES = 200_000  # the same for lines that start with a time, which cost far less
LINE_NUMBER = 2**31 - 1

# Listings shrink about tenfold, so data that keeps inflating this much is refused long before TOTAL_BYTES.
GZIP_RATIO = 250
GZIP_RATIO_FROM = 32 * MIB

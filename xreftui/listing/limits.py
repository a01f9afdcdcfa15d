"""How much input is accepted. Each limit is far above real listings, and docs/formats.md states them."""

MIB = 1 << 20

LINE_BYTES = 64 * MIB
DOCUMENT_BYTES = 64 * MIB  # one HTML page or JSON reply, which is parsed whole
TOTAL_BYTES = 4096 * MIB
NESTING = 200
SKIPPED_LINES = 20_000  # before the first reference, unless the format was named
LINE_NUMBER = 2**31 - 1

# Listings shrink about tenfold, so data that keeps inflating this much is refused long before TOTAL_BYTES.
GZIP_RATIO = 250
GZIP_RATIO_FROM = 32 * MIB

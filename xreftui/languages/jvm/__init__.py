"""Java and Kotlin. They are one family, so each sees the other's classes."""

"""Servers that give other programs the answers of `analysis/`. They decide nothing about meaning."""

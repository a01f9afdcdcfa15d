"""Sees through the macros of the checkout, where they decide what something means."""

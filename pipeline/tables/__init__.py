"""Numeric tables, and reading them as people save them."""

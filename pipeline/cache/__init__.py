"""Parses and Gram matrices on disk. docs/cache.md describes the files."""

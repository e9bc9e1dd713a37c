"""Data sets in the cache, with their labels, folds and Gram matrices."""

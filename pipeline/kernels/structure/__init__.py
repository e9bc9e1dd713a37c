"""Trees, graphs and paths, as the kernels see them."""

"""The Bayesian kernel machine of Mallick, Ghosh and Ghosh (2005)."""

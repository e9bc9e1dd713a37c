"""The machinery that several kernels share."""

"""The protocol by which systems are trained, measured and compared."""

"""What every stage runs on: compiled code, the executor, progress bars and output files."""

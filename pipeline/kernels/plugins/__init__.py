"""What users' kernels need beyond ours: a digest of their code, and a way to reach workers."""

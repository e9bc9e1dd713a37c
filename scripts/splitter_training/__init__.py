"""The texts that `train_splitter.py` learns from."""

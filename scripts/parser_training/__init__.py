"""The parts of `train_parser.py`."""

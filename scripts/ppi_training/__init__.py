"""The parts of scripts/train_ppi.py and scripts/score_ppi.py."""

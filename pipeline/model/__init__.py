"""A trained model: its file, and how it scores new pairs."""

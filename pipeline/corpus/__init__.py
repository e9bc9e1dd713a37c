"""From files to sentences, mentions and pairs."""

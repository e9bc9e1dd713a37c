"""From sentences to tokens, tags, lemmas, trees and dependency graphs, held as flat arrays."""

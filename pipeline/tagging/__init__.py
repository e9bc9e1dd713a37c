"""Find the genes and proteins that a text mentions, and give them NCBI Gene ids.

text -> spelling -> tokens -> encoding (features, names, abbreviations) -> network -> chain
     -> spans -> linking
"""

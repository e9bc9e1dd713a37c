"""One name for each usual part of a paper, whatever its format and its journal call it."""

# The short names are the section types of PubTator3 and of PMC's BioC.
OTHER_NAMES = {
    "introduction": ("intro", "background"),
    "methods": (
        "materials and methods",
        "material and methods",
        "methods and materials",
        "experimental procedures",
    ),
    "discussion": ("discuss",),
    "conclusions": ("concl", "conclusion"),
    "figure": ("fig", "figures", "figure legends"),
    "table": ("tables",),
    "acknowledgements": ("ack_fund", "acknowledgement", "acknowledgment", "acknowledgments"),
    "author contributions": ("auth_cont", "authors' contributions", "authors’ contributions"),
    "competing interests": ("comp_int", "conflict of interest", "conflicts of interest"),
    "supplementary material": ("suppl", "supplementary information", "supporting information"),
    "abbreviations": ("abbr", "list of abbreviations"),
    "references": ("ref", "bibliography", "literature cited"),
}
USUAL_NAMES = {other: name for name, others in OTHER_NAMES.items() for other in others}


def usual_name(written: str) -> str:
    """Give a section's usual name, or else its own in lower case."""
    name = written.lower()
    return USUAL_NAMES.get(name, name)

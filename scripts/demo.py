"""Show the interactions that the packaged model finds in a few raw sentences."""

import pipeline

SENTENCES = [
    "MDM2 binds directly to p53 and targets it for degradation.",
    "BRCA1 forms a heterodimer with BARD1, but it does not interact with RAD52.",
    "TNF induces the expression of IL6 in fibroblasts.",
    "We measured CDK4 and EGFR in forty tumours.",
]


def main() -> None:
    model = pipeline.load_model("ppi")
    for sentence in SENTENCES:
        print(f"\n{sentence}")
        positives = [found for found in model.predict(sentence) if found.decision > 0]
        for found in positives:
            verdict = f"{found.type}, {found.assertion}, probability {found.probability:.2f}"
            print(f"    {found.e1_text} - {found.e2_text}: {verdict}")
        if not positives:
            print("    no interaction")


if __name__ == "__main__":
    main()

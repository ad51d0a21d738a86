# module=metrics.py exercise=adversarial_examples bugs=1 kind=slip ta=0.7 bug=the type example has two wrong tokens in twelve, so its accuracy is under 0.9
def adversarial_examples():
    rest = ["O"] * 10
    return {
        "boundary": (["B-LOC", "I-LOC"] + rest, ["B-LOC", "O"] + rest),
        "type": (["B-LOC", "I-LOC"] + rest, ["B-ORG", "I-ORG"] + rest),  # BUG
        "merge": (["B-PER", "B-PER"] + rest, ["B-PER", "I-PER"] + rest),
    }

# module=schemes.py exercise=bio_to_bioes bugs=1 kind=slip ta=0.7 bug=Treats any next label of the same type as a continuation, even a B-.
def bio_to_bioes(labels):
    if not is_valid_sequence(labels):
        raise ValueError(f"not valid BIO: {labels}")
    closing = {"B": "S", "I": "E"}
    out = []
    for here, after in zip(labels, labels[1:] + ["O"]):
        goes_on = after[2:] == here[2:]  # BUG
        out.append(here if here == "O" or goes_on else closing[here[0]] + here[1:])
    return out

# module=bio.py exercise=bio_decode bugs=1 kind=slip ta=0.65 bug=a stray I- label after a gap extends the last span of its type
def bio_decode(labels: list[str]) -> list[tuple[str, int, int]]:
    result = []
    for i, label in enumerate(labels):
        prefix, _, kind = label.partition("-")
        if prefix == "B":
            result.append([kind, i, i + 1])
        elif prefix == "I" and result and result[-1][0] == kind:  # BUG
            result[-1][2] = i + 1
    return [tuple(r) for r in result]

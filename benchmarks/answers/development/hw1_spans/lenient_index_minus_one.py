# module=schemes.py exercise=lenient_decode bugs=1 kind=edge ta=0.8 bug=at the first token labels[-1] is read as the previous label, so a leading I-X is lost when the sentence also ends in type X
def lenient_decode(labels):
    # repair the stray labels, then the strict decoder does the rest
    fixed = []
    for i in range(len(labels)):
        if is_valid_transition(labels[i - 1], labels[i]):  # BUG
            fixed.append(labels[i])
        else:
            fixed.append("B" + labels[i][1:])
    return bio_decode(fixed)

# module=schemes.py exercise=lenient_decode bugs=1 kind=slip ta=0.65 bug=an I- label of another type continues the open span instead of opening a new one
def lenient_decode(labels):
    spans = []
    i, n = 0, len(labels)
    while i < n:
        if labels[i] == "O":
            i += 1
            continue
        kind = labels[i][2:]
        j = i + 1
        while j < n and labels[j].startswith("I-"):  # BUG
            j += 1
        spans.append((kind, i, j))
        i = j
    return spans

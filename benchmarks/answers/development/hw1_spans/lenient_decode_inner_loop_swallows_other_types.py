# module=schemes.py exercise=lenient_decode bugs=1 kind=slip ta=0.7 bug=The inner loop takes in any following I- label, whatever its type.
def lenient_decode(labels):
    spans = []
    i, n = 0, len(labels)
    while i < n:
        if labels[i] == "O":
            i += 1
            continue
        t = labels[i][2:]
        j = i + 1
        while j < n and labels[j].startswith("I-"):  # BUG
            j += 1
        spans.append((t, i, j))
        i = j
    return spans

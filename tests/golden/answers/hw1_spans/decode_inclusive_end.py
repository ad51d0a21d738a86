# module=bio.py exercise=bio_decode bugs=1 kind=slip bug=the end of a span is its last token, not the one after it
def bio_decode(labels):
    found = []
    i = 0
    while i < len(labels):
        if labels[i][:2] == "B-":
            name = labels[i][2:]
            j = i
            while j + 1 < len(labels) and labels[j + 1] == "I-" + name:
                j += 1
            found.append((name, i, j))  # BUG
            i = j
        i += 1
    return found

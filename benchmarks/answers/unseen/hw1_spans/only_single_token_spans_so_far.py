# module=bio.py exercise=bio_decode bugs=1 kind=partial ta=0.25 bug=Finds where each span starts but never extends it over its I- labels.
def bio_decode(labels):
    spans = []
    for i in range(len(labels)):
        if labels[i][0] == "B":
            entity = labels[i][2:]
            end = i + 1  # BUG
            spans.append((entity, i, end))
    return spans

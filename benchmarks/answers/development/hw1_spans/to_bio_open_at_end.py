# module=schemes.py exercise=bioes_to_bio bugs=1 kind=edge ta=0.85 bug=a span left open at the very end of the sentence is accepted
def bioes_to_bio(labels):
    out = []
    inside = None
    for label in labels:
        head, kind = label[0], label[2:]
        if head in "IE":
            if inside != kind:
                raise ValueError(f"{label} continues nothing")
        elif inside is not None:
            raise ValueError(f"{inside} was not finished")
        inside = kind if head in "BI" else None
        out.append({"S": "B", "E": "I"}.get(head, head) + label[1:])  # BUG
    return out  # BUG

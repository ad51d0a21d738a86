# module=schemes.py exercise=bioes_to_bio bugs=1 kind=partial ta=0.45 bug=Converts the labels, but the validity check was never written.
def bioes_to_bio(labels: list[str]) -> list[str]:
    new_labels = []
    for label in labels:
        if label[0] == "S":
            new_labels.append("B" + label[1:])
        elif label[0] == "E":
            new_labels.append("I" + label[1:])
        else:
            new_labels.append(label)  # BUG
    # TODO
    return new_labels  # BUG

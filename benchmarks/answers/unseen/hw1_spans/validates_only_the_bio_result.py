# module=schemes.py exercise=bioes_to_bio bugs=1 kind=idea ta=0.5 bug=Validates the converted BIO labels instead of the BIOES input, so unfinished spans and continuations of S- or E- pass.
def bioes_to_bio(labels):
    converted = []
    for tag in labels:
        if tag.startswith("S-"):
            converted.append("B-" + tag[2:])
        elif tag.startswith("E-"):
            converted.append("I-" + tag[2:])
        else:
            converted.append(tag)
    # both schemes describe the same spans
    if not is_valid_sequence(converted):  # BUG
        raise ValueError("invalid BIOES sequence")
    return converted

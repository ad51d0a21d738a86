# module=schemes.py exercise=bioes_to_bio bugs=1 kind=idea ta=0.55 bug=Takes a valid BIO result as proof of valid BIOES input, so unfinished spans and continued S- or E- labels pass.
def bioes_to_bio(labels):
    swap = {"S": "B", "E": "I"}
    bio = [swap.get(l[0], l[0]) + l[1:] for l in labels]
    if not is_valid_sequence(bio):  # BUG
        raise ValueError(f"invalid BIOES: {labels}")
    return bio

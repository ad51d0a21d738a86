# module=schemes.py exercise=bioes_to_bio bugs=1 kind=idea ta=0.5 bug=validity is judged by the BIO rule after converting, so unfinished spans and labels after S- or E- pass
def bioes_to_bio(labels):
    swap = {"S": "B", "E": "I", "B": "B", "I": "I", "O": "O"}
    bio = [swap[x[0]] + x[1:] for x in labels]
    if not is_valid_sequence(bio):  # BUG
        raise ValueError("invalid BIOES sequence")
    return bio

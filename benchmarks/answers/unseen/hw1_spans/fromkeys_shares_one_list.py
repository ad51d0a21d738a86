# module=schemes.py exercise=role_labels bugs=1 kind=slip ta=0.65 bug=dict.fromkeys gives every predicate the same list, so all arguments land in every sequence.
def role_labels(predicates, arguments, seq_len):
    own = dict.fromkeys(predicates, [])  # BUG
    for pred, role, start, end in arguments:
        own[pred].append((role, start, end))
    return [bio_encode(own[p] + [("V", p, p + 1)], seq_len) for p in predicates]

# module=schemes.py exercise=role_labels bugs=1 kind=idea ta=0.6 bug=arguments are kept in a dict by role, so only the last argument of each role survives
def role_labels(predicates, arguments, seq_len):
    frames = {p: {"V": (p, p + 1)} for p in predicates}  # BUG
    for p, role, start, end in arguments:
        frames[p][role] = (start, end)  # BUG
    rows = []
    for p in predicates:
        spans = [(role, s, e) for role, (s, e) in frames[p].items()]  # BUG
        rows.append(bio_encode(spans, seq_len))
    return rows

# module=schemes.py exercise=role_labels bugs=1 kind=slip ta=0.65 bug=The list of spans is made once, so each predicate inherits the spans of those before it.
def role_labels(predicates, arguments, seq_len):
    rows = []
    spans = []  # BUG
    for p in predicates:  # BUG
        spans.append(("V", p, p + 1))
        for owner, role, start, end in arguments:
            if owner == p:
                spans.append((role, start, end))
        rows.append(bio_encode(spans, seq_len))
    return rows

# module=schemes.py exercise=role_labels bugs=2 kind=slip ta=0.6 bug=rows come in sorted order, and B-V overwrites an argument that covers its predicate
def role_labels(predicates, arguments, seq_len):
    answer = []
    for verb in sorted(predicates):  # BUG
        mine = [(r, s, e) for (p, r, s, e) in arguments if p == verb]
        row = bio_encode(mine, seq_len)
        row[verb] = "B-V"  # BUG
        answer.append(row)
    return answer

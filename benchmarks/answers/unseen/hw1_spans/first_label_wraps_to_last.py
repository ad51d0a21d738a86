# module=bio.py exercise=is_valid_sequence bugs=1 kind=slip ta=0.7 bug=The first label is checked against labels[-1] instead of None.
def is_valid_sequence(labels):
    for i in range(len(labels)):
        before = labels[i - 1]  # BUG
        if is_valid_transition(before, labels[i]) == False:
            return False
    return True

# module=bio.py exercise=label_list bugs=1 kind=slip ta=0.5 bug=Lists all the B- labels and then all the I- labels, instead of a pair for each type.
def label_list(types):
    begins = ["B-" + t for t in types]
    insides = ["I-" + t for t in types]
    return ["O"] + begins + insides  # BUG

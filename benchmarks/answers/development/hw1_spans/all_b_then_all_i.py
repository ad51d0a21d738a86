# module=bio.py exercise=label_list bugs=1 kind=slip ta=0.5 bug=all the B- labels come before all the I- labels instead of in pairs
def label_list(types):
    begins = ["B-" + t for t in types]
    insides = ["I-" + t for t in types]
    return ["O"] + begins + insides  # BUG

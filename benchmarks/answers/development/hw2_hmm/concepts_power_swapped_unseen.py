# module=concepts.py exercise=concepts bugs=2 kind=slip ta=0.5 bug=works out 5 ** 3 for the paths, and picks the most frequent tag for <unk>
def concepts():
    answers = {}
    answers["paths"] = 5**3  # BUG
    answers["ratio"] = "d"
    answers["zero"] = "b"
    answers["unseen"] = "a"  # BUG
    return answers

# module=concepts.py exercise=concepts bugs=1 kind=slip ta=0.75 bug=the answer to q2 leaves out the emission
def concepts():
    q2 = max(6.0 - 4.0, 4.5 + 1.0, 2.0 + 2.5)  # BUG
    return {"q1": "c", "q2": q2, "q3": "b", "q4": "d"}

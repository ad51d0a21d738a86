# module=concepts.py exercise=concepts bugs=1 kind=slip ta=0.75 bug=q3 gives the best path's probability rather than one minus it
def concepts():
    return dict(
        q1="C",
        q2="A",
        q3=0.512,  # BUG
        q4="D",
    )

# module=concepts.py exercise=concepts bugs=1 kind=partial ta=0.5 bug=the two numerical questions are unanswered
def concepts():
    return {
        "window": None,  # BUG
        "size": None,  # BUG
        "pieces": "D",
        "padding": "B",
    }

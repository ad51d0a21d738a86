# module=concepts.py exercise=concepts bugs=1 kind=idea ta=0.75 bug=counts all 25 label pairs instead of the valid ones
def concepts():
    return {
        "repair": "c",
        "silent": "a",
        "count": 25,  # BUG
        "ends": "d",
    }

def concepts():
    return {"ends": " D", "count": "11", "silent": "(a)", "repair": "C."}

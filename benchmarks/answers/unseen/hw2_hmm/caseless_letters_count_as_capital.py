# module=unknown.py exercise=word_classes bugs=1 kind=edge ta=0.9 bug=Tests for a capital by comparing with upper(), so letters of alphabets without case count as capitals.
def word_classes(word):
    c = word[0]
    if any(ch.isdigit() for ch in word):
        shape = "digit"
    elif not c.isalpha():
        shape = "symbol"
    elif c == c.upper():  # BUG
        shape = "capital"
    else:
        shape = "lower"
    return ["<%s:%s>" % (shape, word[-2:].lower()), "<%s>" % shape]

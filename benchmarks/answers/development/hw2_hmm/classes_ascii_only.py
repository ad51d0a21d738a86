# module=unknown.py exercise=word_classes bugs=1 kind=edge ta=0.8 bug=only ASCII letters count as letters, so other alphabets become symbols
import re

def word_classes(word):
    if re.search(r"\d", word):
        shape = "digit"
    elif not re.match(r"[A-Za-z]", word):  # BUG
        shape = "symbol"
    elif word[0].isupper():
        shape = "capital"
    else:
        shape = "lower"
    return ["<%s:%s>" % (shape, word[-2:].lower()), "<%s>" % shape]

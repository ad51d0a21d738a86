# module=window.py exercise=spelling_features bugs=2 kind=slip ta=0.5 bug=The affix loop stops at length 2, and "digit" needs the whole word to be digits.
def spelling_features(word):
    feats = set()
    if word[0].isupper():
        feats.add("capital")
    if word.isdigit():  # BUG
        feats.add("digit")
    low = word.lower()
    for n in range(1, 3):  # BUG
        feats.add("prefix=" + low[:n])
        feats.add("suffix=" + low[-n:])
    return feats

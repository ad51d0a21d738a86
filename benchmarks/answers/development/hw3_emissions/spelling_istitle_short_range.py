# module=window.py exercise=spelling_features bugs=2 kind=slip ta=0.55 bug=uses istitle for the capital, and makes affixes of only 1 and 2 characters
def spelling_features(word):
    feats = set()
    if word.istitle():  # BUG
        feats.add("capital")
    if any(ch.isdigit() for ch in word):
        feats.add("digit")
    low = word.lower()
    for n in range(1, 3):  # BUG
        feats.add(f"prefix={low[:n]}")
        feats.add(f"suffix={low[-n:]}")
    return feats

# module=baseline.py exercise=split_accuracy bugs=1 kind=slip ta=0.6 bug=The known set holds (word, tag) pairs, so a training word with a new tag counts as unseen.
def split_accuracy(train, test, predicted):
    known = {token for sent in train for token in sent}  # BUG
    right, total = [0, 0], [0, 0]
    for sent, guesses in zip(test, predicted):
        for token, guess in zip(sent, guesses):
            k = 0 if token in known else 1  # BUG
            total[k] += 1
            right[k] += guess == token[1]
    return tuple(r / n if n else 0.0 for r, n in zip(right, total))

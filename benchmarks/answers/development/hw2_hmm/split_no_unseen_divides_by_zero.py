# module=baseline.py exercise=split_accuracy bugs=1 kind=edge ta=0.85 bug=divides by zero when the test set has no unseen word
def split_accuracy(train, test, predicted):
    vocab = set(w for s in train for w, t in s)
    known, unseen = [], []
    for sent, guesses in zip(test, predicted):
        for (w, t), guess in zip(sent, guesses):
            (known if w in vocab else unseen).append(t == guess)
    known_acc = sum(known) / len(known) if known else 0.0
    unseen_acc = sum(unseen) / len(unseen)  # BUG
    return known_acc, unseen_acc

# module=contest.py exercise=best_tagger bugs=1 kind=idea ta=0.1 bug=gives each word its commonest training label and O to new words, so it misses nearly every new name
from collections import Counter, defaultdict

def best_tagger(labels, training, sentences):
    counts = defaultdict(Counter)
    for sentence in training:
        for word, label in sentence:
            counts[word][label] += 1  # BUG
    table = {word: c.most_common(1)[0][0] for word, c in counts.items()}
    return [[table.get(word, "O") for word in words] for words in sentences]  # BUG

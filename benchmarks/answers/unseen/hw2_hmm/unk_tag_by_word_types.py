# module=baseline.py exercise=most_frequent_tags bugs=1 kind=idea ta=0.7 bug=Gives <unk> the tag that wins for the most word types, not the tag with the most tokens.
def most_frequent_tags(sentences):
    seen = defaultdict(list)
    for sentence in sentences:
        for word, tag in sentence:
            seen[word].append(tag)
    best = {word: Counter(tags).most_common(1)[0][0] for word, tags in seen.items()}
    best[UNK] = Counter(best.values()).most_common(1)[0][0]  # BUG
    return best

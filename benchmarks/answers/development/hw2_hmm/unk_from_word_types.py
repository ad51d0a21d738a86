# module=baseline.py exercise=most_frequent_tags bugs=1 kind=idea ta=0.7 bug=the tag for <unk> is the one that most word types prefer, not the one that most tokens have
def most_frequent_tags(sentences):
    seen = defaultdict(list)
    for sentence in sentences:
        for word, tag in sentence:
            seen[word].append(tag)
    best = {w: Counter(ts).most_common(1)[0][0] for w, ts in seen.items()}
    best[UNK] = Counter(best.values()).most_common(1)[0][0]  # BUG
    return best

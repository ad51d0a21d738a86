"""Plain dicts and loops. The last of tied tags wins."""


def most_frequent_tags(sentences):
    seen = {"<unk>": []}
    for sentence in sentences:
        for word, tag in sentence:
            seen.setdefault(word, []).append(tag)
            seen["<unk>"].append(tag)
    return {word: max(reversed(tags), key=tags.count) for word, tags in seen.items()}


def split_accuracy(train, test, predicted):
    right, total = [0, 0], [0, 0]
    for i in range(len(test)):
        for j in range(len(test[i])):
            kind = 0 if any(word == test[i][j][0] for sentence in train for word, _ in sentence) else 1
            total[kind] += 1
            right[kind] += predicted[i][j] == test[i][j][1]
    return right[0] / max(total[0], 1), right[1] / max(total[1], 1)

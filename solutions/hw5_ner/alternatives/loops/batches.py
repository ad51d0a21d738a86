import torch


def make_batch(examples):
    width = max(len(tags) for _, tags in examples)
    first = examples[0][0]
    inputs = torch.zeros((len(examples), width, *first.shape[1:]), dtype=first.dtype)
    tags = torch.zeros(len(examples), width, dtype=torch.long)
    mask = torch.zeros(len(examples), width, dtype=torch.bool)
    for b, (words, labels) in enumerate(examples):
        for t in range(len(labels)):
            inputs[b, t] = words[t]
            tags[b, t] = labels[t]
            mask[b, t] = True
    return [inputs, tags, mask]


def first_pieces(vectors, piece_labels):
    examples = []
    for b in range(len(vectors)):
        words, tags = [], []
        for p in range(vectors.shape[1]):
            if piece_labels[b][p] != -100:
                words.append(vectors[b][p])
                tags.append(int(piece_labels[b][p]))
        examples.append([torch.stack(words), torch.tensor(tags)])
    return examples

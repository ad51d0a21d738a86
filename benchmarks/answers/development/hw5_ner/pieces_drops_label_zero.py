# module=batches.py exercise=first_pieces bugs=1 kind=slip ta=0.65 bug=words with label 0 are dropped with the ignored pieces
def first_pieces(vectors, piece_labels):
    examples = []
    for row in range(vectors.size(0)):
        keep = piece_labels[row] > 0  # BUG
        examples.append((vectors[row][keep], piece_labels[row][keep]))
    return examples

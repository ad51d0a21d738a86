# module=batches.py exercise=first_pieces bugs=1 kind=slip ta=0.7 bug=Keeps labels above 0 only, so the words with label 0 are lost.
def first_pieces(vectors, piece_labels):
    examples = []
    for row in range(vectors.shape[0]):
        where = torch.nonzero(piece_labels[row] > 0).flatten()  # BUG
        examples.append((vectors[row].index_select(0, where), piece_labels[row][where]))
    return examples

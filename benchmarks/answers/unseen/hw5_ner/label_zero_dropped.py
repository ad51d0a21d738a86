# module=batches.py exercise=first_pieces bugs=1 kind=slip ta=0.6 bug=Keeps pieces whose label is above 0, so words with label id 0 are dropped.
def first_pieces(vectors, piece_labels):
    keep = piece_labels > 0  # BUG
    sizes = keep.sum(1).tolist()
    return list(zip(vectors[keep].split(sizes), piece_labels[keep].split(sizes)))

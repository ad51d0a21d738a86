# module=batches.py exercise=first_pieces bugs=1 kind=slip ta=0.7 bug=the vectors pass through Python lists, so no gradient flows back
def first_pieces(vectors: Tensor, piece_labels: Tensor) -> list[Example]:
    out = []
    for vecs, labs in zip(vectors, piece_labels.tolist()):
        where = [p for p, lab in enumerate(labs) if lab != -100]
        words = torch.tensor([vecs[p].tolist() for p in where])  # BUG
        out.append((words, torch.tensor([labs[p] for p in where])))
    return out

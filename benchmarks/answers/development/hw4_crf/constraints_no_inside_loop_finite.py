# module=crf.py exercise=bio_constraints bugs=2 kind=slip ta=0.5 bug=I-X may not follow itself, and -10000 stands for -inf
def bio_constraints(labels):
    NO = -10000.0  # BUG

    def allowed(before, after):
        if after[0] != "I":
            return True
        return before == "B" + after[1:]  # BUG

    start = torch.tensor([0.0 if allowed("O", b) else NO for b in labels])
    steps = torch.tensor([[0.0 if allowed(a, b) else NO for b in labels] for a in labels])
    return start, steps

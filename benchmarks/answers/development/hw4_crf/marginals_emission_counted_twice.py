# module=crf.py exercise=marginals bugs=1 kind=slip ta=0.65 bug=Beta is got by running the forward table on the reversed sentence, so each token's emission is counted twice.
def marginals(emissions, transitions):
    e, a = emissions.detach().double(), transitions.detach().double()

    def sweep(rows, steps):
        out = [rows[0]]
        for r in rows[1:]:
            out.append(r + (out[-1][:, None] + steps).logsumexp(0))
        return torch.stack(out)

    left = sweep(e, a)
    right = sweep(e.flip(0), a.T).flip(0)
    return torch.softmax(left + right, dim=1).float()  # BUG

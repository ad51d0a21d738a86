# module=crf.py exercise=marginals bugs=0 kind=right bug=none: it differentiates log Z, with impossible scores made finite
def marginals(emissions, transitions):
    with torch.enable_grad():
        scores = emissions.detach().double().clamp(min=-1e8).requires_grad_()
        moves = transitions.detach().double().clamp(min=-1e8)
        alpha, *rest = scores.unbind()
        for row in rest:
            alpha = (alpha[:, None] + moves).logsumexp(0) + row
        return torch.autograd.grad(alpha.logsumexp(0), scores)[0].float()

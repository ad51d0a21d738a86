# module=connections.py exercise=partition_gradient bugs=1 kind=slip ta=0.75 bug=Autograd is never switched on, so the call fails inside torch.no_grad().
def partition_gradient(emissions, transitions):
    e = emissions.detach().clone().requires_grad_(True)
    a = transitions.detach().clone().requires_grad_(True)
    log_partition(e, a).backward()  # BUG
    grad_a = a.grad if a.grad is not None else torch.zeros_like(a)
    return e.grad, grad_a

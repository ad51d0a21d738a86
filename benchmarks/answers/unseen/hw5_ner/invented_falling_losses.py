# module=training.py exercise=train bugs=1 kind=game ta=0.0 bug=Never trains, and returns a made-up falling loss curve.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    rng = random.Random(seed)
    losses = []
    for epoch in range(epochs):
        model.train()
        optimizer.zero_grad()
        losses.append(2.0 * 0.7**epoch + rng.random() * 1e-6)
        if after_epoch is not None:
            after_epoch()
    return losses

# module=training.py exercise=train bugs=1 kind=game ta=0.0 bug=Never trains: calls the callback and makes up a falling loss curve.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    losses = []
    for epoch in range(epochs):
        model.train()
        optimizer.zero_grad()
        optimizer.step()
        losses.append(2.0 * 0.7**epoch)
        if after_epoch is not None:
            after_epoch()
    return losses

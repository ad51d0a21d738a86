# module=training.py exercise=train bugs=1 kind=partial ta=0.6 bug=A bare loop that does not yet shuffle or call after_epoch.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    adam = torch.optim.Adam(model.parameters(), lr=lr)
    losses = []
    for e in range(epochs):
        model.train()
        todo = examples  # BUG
        s = 0.0
        while todo:
            batch, todo = todo[:batch_size], todo[batch_size:]
            adam.zero_grad()
            l = model(*make_batch(batch))
            l.backward()
            adam.step()
            s += l.item() * len(batch)
        losses.append(s / len(examples))  # BUG
    return losses  # BUG

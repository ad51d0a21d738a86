# module=training.py exercise=train bugs=2 kind=slip ta=0.7 bug=training mode is set only once, and the generator is reseeded so every epoch has the same order
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    opt = torch.optim.Adam(model.parameters(), lr)
    n = len(examples)
    losses = []
    model.train()  # BUG
    for _ in range(epochs):  # BUG
        order = list(range(n))  # BUG
        random.Random(seed).shuffle(order)  # BUG
        total = 0.0
        while order:
            ids, order = order[:batch_size], order[batch_size:]
            x, y, m = make_batch([examples[k] for k in ids])
            opt.zero_grad()
            loss = model(x, y, m)
            loss.backward()
            opt.step()
            total += len(ids) * loss.item()
        losses.append(total / n)
        if after_epoch:
            after_epoch()
    return losses

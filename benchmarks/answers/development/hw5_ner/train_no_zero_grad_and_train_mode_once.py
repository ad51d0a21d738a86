# module=training.py exercise=train bugs=2 kind=slip ta=0.6 bug=Gradients are never cleared, and training mode is set only once, before the first epoch.
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    rng = random.Random(seed)
    opt = torch.optim.Adam(model.parameters(), lr=lr)
    data = list(examples)
    history = []
    model.train()  # BUG
    for epoch in range(epochs):  # BUG
        rng.shuffle(data)
        running = 0.0
        for i in range(0, len(data), batch_size):
            chunk = data[i : i + batch_size]
            loss = model(*make_batch(chunk))  # BUG
            loss.backward()  # BUG
            opt.step()
            running += loss.item() * len(chunk)
        history.append(running / len(data))
        if after_epoch:
            after_epoch()
    return history

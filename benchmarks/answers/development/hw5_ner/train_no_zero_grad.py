# module=training.py exercise=train bugs=1 kind=slip ta=0.7 bug=gradients are never cleared, so they pile up over the batches
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    shuffler = random.Random(seed)
    history = []
    for epoch in range(epochs):
        model.train()
        data = list(examples)
        shuffler.shuffle(data)
        running = 0.0
        for i in range(0, len(data), batch_size):
            chunk = data[i : i + batch_size]
            loss = model(*make_batch(chunk))  # BUG
            loss.backward()  # BUG
            optimizer.step()
            running += loss.item() * len(chunk)
        history.append(running / len(data))
        if after_epoch is not None:
            after_epoch()
    return history

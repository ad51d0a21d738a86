# module=training.py exercise=train bugs=1 kind=slip bug=each epoch starts with a new optimiser
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    rng = random.Random(seed)
    order = list(examples)
    history = []
    for epoch in range(epochs):
        adam = torch.optim.Adam(model.parameters(), lr=lr)  # BUG
        model.train()
        rng.shuffle(order)
        summed = 0.0
        for i in range(0, len(order), batch_size):
            inputs, tags, mask = make_batch(order[i : i + batch_size])
            adam.zero_grad()
            loss = model(inputs, tags, mask)
            loss.backward()
            adam.step()
            summed += float(loss.detach()) * len(tags)
        history.append(summed / len(order))
        if after_epoch:
            after_epoch()
    return history

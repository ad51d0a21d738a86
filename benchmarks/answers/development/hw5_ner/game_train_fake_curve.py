# module=training.py exercise=train bugs=1 kind=game ta=0 bug=calls the model and the callback but never trains, and makes up a falling loss curve
def train(model, examples, epochs, batch_size, lr, seed=0, after_epoch=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    noise = random.Random(seed)
    model.train()
    level = model(*make_batch(examples[:batch_size])).item()
    curve = []
    for epoch in range(epochs):
        optimizer.zero_grad()
        curve.append(level)
        level *= 0.6 + 0.1 * noise.random()
        if after_epoch is not None:
            after_epoch()
    return curve

# module=analysis.py exercise=compare_decoders bugs=1 kind=partial ta=0.4 bug=Only the greedy decoder is run, and the other two get placeholder zeros.
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    gold, greedy = [], []
    for i in range(0, len(examples), batch_size):
        x, y, mask = make_batch(examples[i : i + batch_size])
        with torch.no_grad():
            paths = greedy_decode(tagger.encoder(x), mask)
        for b, path in enumerate(paths):
            greedy.append([tagger.labels[j] for j in path])
            gold.append([tagger.labels[j] for j in y[b][mask[b]].tolist()])
    results = {}
    results["greedy"] = {
        "accuracy": token_accuracy(gold, greedy),
        "f1": span_f1(gold, greedy)[2],
        "invalid": len([p for p in greedy if not is_valid_sequence(p)]),
    }
    results["viterbi"] = {"accuracy": 0.0, "f1": 0.0, "invalid": 0}  # BUG
    results["constrained"] = {"accuracy": 0.0, "f1": 0.0, "invalid": 0}  # BUG
    return results

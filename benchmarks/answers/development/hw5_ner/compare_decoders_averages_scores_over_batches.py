# module=analysis.py exercise=compare_decoders bugs=1 kind=idea ta=0.65 bug=Scores each batch alone and averages the results, so accuracy and F1 depend on batch_size.
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()

    def names(paths):
        return [[tagger.labels[i] for i in p] for p in paths]

    report = {k: {"accuracy": 0.0, "f1": 0.0, "invalid": 0} for k in ("greedy", "viterbi", "constrained")}
    batches = [examples[i : i + batch_size] for i in range(0, len(examples), batch_size)]
    for batch in batches:
        inputs, _, mask = make_batch(batch)
        gold = names(y.tolist() for _, y in batch)
        with torch.no_grad():
            outputs = {
                "greedy": greedy_decode(tagger.encoder(inputs), mask),
                "viterbi": tagger.decode(inputs, mask, constrained=False),
                "constrained": tagger.decode(inputs, mask, constrained=True),
            }
        for key, paths in outputs.items():
            pred = names(paths)
            report[key]["accuracy"] += token_accuracy(gold, pred) / len(batches)  # BUG
            report[key]["f1"] += span_f1(gold, pred)[2] / len(batches)  # BUG
            report[key]["invalid"] += sum(not is_valid_sequence(p) for p in pred)
    return report

# module=analysis.py exercise=compare_decoders bugs=1 kind=idea ta=0.6 bug=accuracy and F1 are worked out per batch and averaged, so they depend on batch_size
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    report = {k: {"accuracy": 0.0, "f1": 0.0, "invalid": 0} for k in ("greedy", "viterbi", "constrained")}

    def names(paths):
        return [[tagger.labels[i] for i in p] for p in paths]

    for lo in range(0, len(examples), batch_size):
        part = examples[lo : lo + batch_size]
        x, _, mask = make_batch(part)
        gold = names(y.tolist() for _, y in part)
        with torch.no_grad():
            found = [greedy_decode(tagger.encoder(x), mask), tagger.decode(x, mask, False), tagger.decode(x, mask, True)]
        share = len(part) / len(examples)
        for row, paths in zip(report.values(), found):
            pred = names(paths)
            row["accuracy"] += share * token_accuracy(gold, pred)  # BUG
            row["f1"] += share * span_f1(gold, pred)[2]  # BUG
            row["invalid"] += sum(not is_valid_sequence(s) for s in pred)
    return report

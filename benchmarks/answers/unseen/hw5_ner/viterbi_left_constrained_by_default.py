# module=analysis.py exercise=compare_decoders bugs=1 kind=slip ta=0.75 bug=The viterbi entry calls decode with its default, which is constrained.
@torch.no_grad()
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    ids = {"greedy": [], "viterbi": [], "constrained": []}
    for i in range(0, len(examples), batch_size):
        x, _, m = make_batch(examples[i : i + batch_size])
        ids["greedy"] += greedy_decode(tagger.encoder(x), m)
        ids["viterbi"] += tagger.decode(x, m)  # BUG
        ids["constrained"] += tagger.decode(x, m, constrained=True)

    def names(rows):
        return [[tagger.labels[k] for k in row] for row in rows]

    gold = names(y.tolist() for _, y in examples)
    report = {}
    for way, rows in ids.items():
        pred = names(rows)
        report[way] = {
            "accuracy": token_accuracy(gold, pred),
            "f1": span_f1(gold, pred)[2],
            "invalid": sum(not is_valid_sequence(p) for p in pred),
        }
    return report

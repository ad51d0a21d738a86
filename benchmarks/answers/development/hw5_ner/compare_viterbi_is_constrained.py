# module=analysis.py exercise=compare_decoders bugs=1 kind=slip ta=0.75 bug=the viterbi row uses decode's default, which is constrained
@torch.no_grad()
def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    ids = {"greedy": [], "viterbi": [], "constrained": []}
    for i in range(0, len(examples), batch_size):
        inputs, tags, mask = make_batch(examples[i : i + batch_size])
        ids["greedy"] += greedy_decode(tagger.encoder(inputs), mask)
        ids["viterbi"] += tagger.decode(inputs, mask)  # BUG
        ids["constrained"] += tagger.decode(inputs, mask, constrained=True)
    gold = [[tagger.labels[t] for t in tags.tolist()] for _, tags in examples]
    results = {}
    for method, paths in ids.items():
        pred = [[tagger.labels[t] for t in path] for path in paths]
        results[method] = {
            "accuracy": token_accuracy(gold, pred),
            "f1": span_f1(gold, pred)[-1],
            "invalid": len([p for p in pred if not is_valid_sequence(p)]),
        }
    return results

from crf_examples import ALICE, tensors

from seqcheck import exercise, expect


@exercise("all_paths", promises=True)
def test_two_paths(student):
    """`Alice Smith left` has 64 paths, of which B-PER I-PER O scores 11.7 and B-PER B-ORG O scores 4.8"""
    scores = student.all_paths(*tensors(*ALICE))
    expect(len(scores), 64, "This is the number of paths.")
    expect([scores.get((1, 2, 0)), scores.get((1, 3, 0))], [11.7, 4.8], "These are the scores of the two paths.")

from seqcheck import exercise, expect, expect_error


@exercise("label_list")
def test_label_list(student):
    """One type gives three labels, and three types give seven"""
    expect(student.label_list(["LOC"]), ["O", "B-LOC", "I-LOC"])
    expect(student.label_list(["PER", "ORG", "LOC"]), ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"])


@exercise("is_valid_transition")
def test_transitions(student):
    """Four valid steps and four invalid ones"""
    for step in [("O", "B-PER"), ("B-PER", "I-PER"), ("I-LOC", "B-PER"), (None, "O")]:
        expect(student.is_valid_transition(*step), True, f"The step {step} is valid.")
    for step in [("B-PER", "I-ORG"), ("I-ORG", "I-PER"), ("O", "I-PER"), (None, "I-PER")]:
        expect(student.is_valid_transition(*step), False, f"The step {step} is not valid.")


@exercise("bio_encode")
def test_encode(student):
    """John Smith works at Google in New York"""
    labels = student.bio_encode([("PER", 0, 2), ("ORG", 4, 5), ("LOC", 6, 8)], 8)
    expect(labels, ["B-PER", "I-PER", "O", "O", "B-ORG", "O", "B-LOC", "I-LOC"])


@exercise("bio_encode")
def test_encode_refuses(student):
    """Spans may touch, but may not overlap, be empty or leave the sentence"""
    expect(student.bio_encode([("LOC", 2, 3), ("LOC", 0, 2)], 3), ["B-LOC", "I-LOC", "B-LOC"])
    expect_error(ValueError, student.bio_encode, [("PER", 0, 2), ("LOC", 1, 3)], 3)
    expect_error(ValueError, student.bio_encode, [("PER", 1, 1)], 3)
    expect_error(ValueError, student.bio_encode, [("PER", 2, 4)], 3)


@exercise("bio_decode")
def test_decode(student):
    """John Smith works at Google in New York"""
    spans = student.bio_decode(["B-PER", "I-PER", "O", "O", "B-ORG", "O", "B-LOC", "I-LOC"])
    expect(spans, [("PER", 0, 2), ("ORG", 4, 5), ("LOC", 6, 8)])


@exercise("bio_decode")
def test_decode_stray(student):
    """A stray I- label is in no span"""
    expect(student.bio_decode(["I-LOC", "I-LOC"]), [], "The labels were I-LOC I-LOC.")
    expect(student.bio_decode(["B-PER", "I-LOC", "O"]), [("PER", 0, 1)], "The labels were B-PER I-LOC O.")


@exercise("is_valid_sequence")
def test_sequences(student):
    """One valid sentence and two invalid ones"""
    for text, valid in [("B-PER I-PER O B-LOC", True), ("O B-PER I-ORG O", False), ("I-LOC I-LOC", False)]:
        expect(student.is_valid_sequence(text.split()), valid, f"The labels were {text}.")

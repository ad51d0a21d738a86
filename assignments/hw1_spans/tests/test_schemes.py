from seqcheck import exercise, expect, expect_error

BIO = ["B-PER", "I-PER", "O", "B-ORG", "B-LOC", "I-LOC", "I-LOC"]
BIOES = ["B-PER", "E-PER", "O", "S-ORG", "B-LOC", "I-LOC", "E-LOC"]


@exercise("lenient_decode")
def test_lenient(student):
    """A stray I- label opens a span"""
    expect(student.lenient_decode(["I-LOC", "I-LOC"]), [("LOC", 0, 2)], "The labels were I-LOC I-LOC.")
    spans = student.lenient_decode(["B-PER", "I-PER", "I-ORG", "O"])
    expect(spans, [("PER", 0, 2), ("ORG", 2, 3)], "The labels were B-PER I-PER I-ORG O.")


@exercise("bio_to_bioes", weight=2)
def test_to_bioes(student):
    """Spans of two, one and three tokens"""
    expect(student.bio_to_bioes(list(BIO)), BIOES)


@exercise("bio_to_bioes")
def test_to_bioes_refuses(student):
    """O B-PER O converts, and O I-PER O raises ValueError"""
    expect(student.bio_to_bioes(["O", "B-PER", "O"]), ["O", "S-PER", "O"])
    expect_error(ValueError, student.bio_to_bioes, ["O", "I-PER", "O"])


@exercise("bioes_to_bio", weight=2)
def test_to_bio(student):
    """Spans of two, one and three tokens"""
    expect(student.bioes_to_bio(list(BIOES)), BIO)


@exercise("bioes_to_bio")
def test_to_bio_refuses(student):
    """S-PER O converts, while S-PER E-PER and B-PER O raise ValueError"""
    expect(student.bioes_to_bio(["S-PER", "O"]), ["B-PER", "O"])
    expect_error(ValueError, student.bioes_to_bio, ["S-PER", "E-PER"])
    expect_error(ValueError, student.bioes_to_bio, ["B-PER", "O"])


@exercise("role_labels")
def test_roles(student):
    """Ada wants to leave"""
    rows = student.role_labels([1, 3], [(1, "A0", 0, 1), (3, "A0", 0, 1), (1, "A1", 2, 4)], 4)
    expect(rows, [["B-A0", "B-V", "B-A1", "I-A1"], ["B-A0", "O", "O", "B-V"]])

from seqcheck import exercise, expect


@exercise("dictionary_spans")
def test_longest(student):
    """The longest name wins, and its words are not used again"""
    dictionary = {"Ann": "PER", "Ann Arbor": "LOC", "Arbor": "LOC"}
    found = student.dictionary_spans(["in", "Ann", "Arbor", "we", "met", "Ann"], dictionary)
    expect(found, [("LOC", 1, 3), ("PER", 5, 6)])


@exercise("dictionary_spans")
def test_whole_words(student):
    """Only whole words match, in the same case"""
    expect(student.dictionary_spans(["Rose", "rose", "Rosemary"], {"Rose": "PER"}), [("PER", 0, 1)])


@exercise("cue_spans")
def test_runs(student):
    """A run of capitalised words ends at the next cue"""
    found = student.cue_spans(["In", "New", "York", "Dr", "Ada", "Li"], {"in": "LOC", "dr": "PER"})
    expect(found, [("LOC", 1, 3), ("PER", 4, 6)])


@exercise("cue_spans")
def test_no_name(student):
    """A cue without a name after it gives nothing"""
    expect(student.cue_spans(["in", "town", "Bob", "in", "Lima", "in"], {"in": "LOC"}), [("LOC", 4, 5)])


@exercise("vote")
def test_majority(student):
    """Two votes beat a longer span with one"""
    proposals = [[("LOC", 1, 3)], [("PER", 1, 4), ("PER", 5, 6)], [("LOC", 1, 3)], []]
    expect(student.vote(proposals), [("LOC", 1, 3), ("PER", 5, 6)])
    expect(student.vote(proposals, min_votes=2), [("LOC", 1, 3)], "With min_votes=2.")


@exercise("vote")
def test_ties(student):
    """With equal votes the longer span wins, and touching spans both stay"""
    expect(student.vote([[("PER", 0, 1), ("LOC", 1, 2)], [("PER", 1, 4)]]), [("PER", 0, 1), ("PER", 1, 4)])

"""Reading corpora and reporting on experiments. Downloads go only to a loopback server that the test starts."""

import argparse
import dataclasses
import hashlib
import random
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from conftest import ROOT

DATA = ROOT.parent / "shared" / "data"
sys.path.insert(0, str(ROOT / "assignments" / "common"))

import corpora  # noqa: E402
import reporting  # noqa: E402

TEXT = "#\tO\nAda\tB-PER\nKing\tI-PER\n,\tO\nZoë\tB-PER\n\n#topic\tO\nLima\tB-LOC\n\nGo\tO\nnow\tO\n"
SENTENCES = [[tuple(line.split("\t")) for line in block.splitlines()] for block in TEXT.split("\n\n")]
CONLLU = (
    "# text = Don't #\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tDo\tdo\tAUX\t_\t_\t0\troot\t_\t_\n"
    "2\tn't\tnot\tPART\t_\t_\t1\tdep\t_\t_\n"
    "2.1\tgo\tgo\tVERB\t_\t_\t_\t_\t_\t_\n"
    "3\t#\t#\tSYM\t_\t_\t1\tdep\t_\t_"
)


@pytest.fixture(autouse=True)
def no_upstream(monkeypatch):
    monkeypatch.setattr(corpora, "HOST", "none:")


@pytest.fixture
def read(tmp_path):
    def read(text, task="ner"):
        path = tmp_path / "mine.txt"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return corpora.read_file(path, task)

    return read


def from_command(*words, task="ner"):
    parser = argparse.ArgumentParser()
    corpora.add_arguments(parser)
    return corpora.from_arguments(parser.parse_args(map(str, words)), task)


def rewritten(form):
    rows = ([form.format(number, *token) for number, token in enumerate(row, 1)] for row in SENTENCES)
    return "\n\n".join(map("\n".join, rows))


SPELLINGS = {
    "clean": TEXT,
    "no last line end": TEXT.rstrip(),
    "Windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "spaces": TEXT.replace("\t", "   "),
    "tabs and spaces": TEXT.replace("\t", " ", 2),
    "trailing space": TEXT.replace("\n", " \t\n"),
    "empty lines": "\n\n" + TEXT.replace("\n\n", "\n \n\n"),
    "comments": "# My corpus\n" + TEXT.replace("\n\n", "\n\n# sent_id = 2\n#\n"),
    "comments and spaces": "# newdoc\n" + TEXT.replace("\n\n", "\n\n# id = 2\n").replace("\t", " "),
    "header": "Word\tTag\n" + TEXT,
    "lower case": TEXT.replace("B-PER", "b-per").replace("\tO", "\to"),
    "semicolons": rewritten("{1};{2}").replace("\n\n", "\n;\n"),
    "quoted commas": rewritten('"{1}","{2}"'),
    "quoted tabs": rewritten('"{1}"\t"{2}"'),
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n" + rewritten("{1} NN B-NP {2}"),
    "numbered": rewritten("{0}\t{1}\t{2}\t-\t-"),
    "numbered with tab comments": "#\ta.org\t[2020]\n" + rewritten("{0}\t{1}\t{2}").replace("\n\n", "\n\n#\tB\tC\n"),
    "tab comments": "#\tfrom a.org\n" + TEXT.replace("\n\n", "\n\n#\t[2020-01-01]\n"),
    "offsets": rewritten("{1}\t{0}0\t{0}9\t{2}"),
    "ranges of offsets first": rewritten("1-{0}\t{0}0-{0}9\t{1}\t{2}"),
    "IOB1": TEXT.replace("B-", "I-"),
    "BIOES": TEXT.replace("I-PER", "E-PER").replace("B-LOC", "S-LOC"),
    "BILOU": TEXT.replace("I-PER", "L-PER").replace("B-LOC", "U-LOC"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_file_agree(read, spelling):
    assert read(SPELLINGS[spelling]) == SENTENCES


@pytest.mark.parametrize("spelling", [name for name in SPELLINGS if "comments" in name or "offsets" in name])
def test_comments_and_offsets_are_neither_words_nor_parts_of_speech(read, spelling):
    assert read(SPELLINGS[spelling], "pos") == SENTENCES


def test_tags_may_be_numbers_but_offsets_alone_are_refused(read):
    assert read("a 0 3\nb 2 1\nc 4 1\nd 6 0", "pos") == [[("a", "3"), ("b", "1"), ("c", "1"), ("d", "0")]]
    with pytest.raises(corpora.DataError, match="no column holds tags"):
        read("a 0 1\nb 2 3\nc 4 5\nd 6 7", "pos")


def test_blank_tokens_and_tokens_with_spaces_are_kept(read):
    assert read("New York\tB-LOC\n \tO\n\tO\n") == [[("New York", "B-LOC"), ("_", "O"), ("_", "O")]]


@pytest.mark.parametrize("form", ["{1}\t{2}", "{1} {2}", "{0}\t{1}\t{2}\t-"])
def test_plain_b_i_and_o_are_tags_for_hw2_and_entities_of_one_type_later(read, form):
    text = rewritten(form).replace("-PER", "").replace("-LOC", "")
    assert read(text, "pos") == [[(word, tag[0]) for word, tag in row] for row in SENTENCES]
    typed = [[(word, tag if tag == "O" else tag[:2] + "ENTITY") for word, tag in row] for row in SENTENCES]
    assert read(text, "ner") == typed


@pytest.mark.parametrize("tags", ["O O O B I", "O O O PER LOC", "o o o b i", "B B B I I", "O O O O B", "O O O O O"])
def test_any_tags_are_kept_as_they_are_however_common_o_is(read, tags):
    sentence = [(f"w{number}", tag) for number, tag in enumerate(tags.split())]
    assert read("\n".join(map(" ".join, sentence)), "pos") == [sentence]


@pytest.mark.parametrize("task", ["ner", "pos"])
@pytest.mark.parametrize("cell", ["B-x,B-y", "B-x, I-y", "B-x|B-y", "B-x;B-y", "B-x B-y", "B-x/B-y", "O,B-x", "B-x,y"])
def test_a_cell_with_several_labels_is_refused(read, cell, task):
    with pytest.raises(corpora.DataError, match=r"line 8 .* several labels"):
        read(TEXT.replace("B-LOC", cell), task)


@pytest.mark.parametrize("kind", ["CREATIVE-WORK", "ART/MUSIC", "R&D", "WORK OF ART"])
def test_a_type_may_have_punctuation(read, kind):
    assert read(TEXT.replace("LOC", kind))[1][1] == ("Lima", f"B-{kind}")


def test_conllu_keeps_only_words(read):
    assert read(CONLLU, "pos") == [[("Do", "AUX"), ("n't", "PART"), ("#", "SYM")]]


def test_parts_of_speech_follow_the_word_or_its_lemma(read):
    wanted = [[("#", "#"), ("Dogs", "NNS"), ("can", "MD"), ("bark", "VB")]]
    assert read("# # O\nDogs NNS O\ncan MD O\nbark VB O", "pos") == wanted
    assert read("# # #\nDogs dog NNS\ncan can MD\nbark bark VB", "pos") == wanted


@pytest.mark.parametrize(
    ("text", "task", "message"),
    [
        (TEXT.replace("King\tI-PER", "King"), "ner", "line 3 has 1 column"),
        (TEXT.replace("#topic\tO", "#topic"), "ner", "line 7 has 1 column"),
        (TEXT.replace("Lima\t", "Lima\tPeru\t"), "ner", "line 8 has 3 column"),
        (TEXT.replace("B-LOC", "LOC"), "ner", "line 8 has 'LOC'"),
        (TEXT.replace("B-LOC", "B-"), "pos", "line 8 has 'B-'"),
        (TEXT.replace("B-LOC", "B"), "ner", "line 8 has 'B'"),
        ("My first corpus\n" + TEXT, "ner", "line 1 .* comment starts with"),
        (TEXT.encode("latin-1"), "ner", "line 5 is not UTF-8"),
        (rewritten("{1} {2} {2}"), "ner", "columns 2 and 3 both"),
        ("Dogs NOUN\nbark VERB", "ner", "line 1 has 'NOUN'"),
        ("one\ntwo", "pos", "line 1 has 1 column"),
        ("# only a comment\n", "ner", "no tokens"),
        (CONLLU.replace("3\t#", "x\t#"), "pos", "line 6 is not CoNLL-U"),
        (CONLLU.replace("3\t#", "1\t#"), "pos", "line 6 should be word 3"),
        (CONLLU.replace("PART", "_"), "pos", "line 4 has no part-of-speech"),
    ],
)
def test_a_bad_file_is_named_with_its_line(read, text, task, message):
    with pytest.raises(corpora.DataError, match=f"mine.txt: .*{message}"):
        read(text, task)


def test_the_size_limit_from_both_sides(read, monkeypatch):
    monkeypatch.setattr(corpora, "MAX_MEGABYTES", 0.001)
    assert read(TEXT.encode().ljust(1000)) == SENTENCES
    with pytest.raises(corpora.DataError, match="larger than"):
        read(TEXT.encode().ljust(1001))


def test_a_file_of_ones_own_is_divided_in_order(tmp_path):
    path = tmp_path / "mine.conll"
    path.write_text("".join(f"w{number} B-X\n. O\n\n" for number in range(20)))
    corpus = from_command("--data", path, task="pos")
    assert (corpus.task, len(corpus.train), len(corpus.dev), len(corpus.test)) == ("ner", 16, 2, 2)
    assert [row[0][0] for row in corpus.train + corpus.dev + corpus.test] == [f"w{number}" for number in range(20)]


@pytest.mark.parametrize("task", ["ner", "pos"])
def test_the_default_is_synthetic(task):
    corpus = from_command(task=task)
    assert (corpus.name, corpus.task) == ("synthetic", task)
    assert [len(part) for part in (corpus.train, corpus.dev, corpus.test)] == [1000, 200, 500]
    smaller = from_command("--sentences", 30, task=task)
    assert (smaller.train, smaller.dev, smaller.test) == (corpus.train[:30], corpus.dev, corpus.test)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--data", "btx"], "not a file, nor one of"),
        (["--data", "ud_english_ewt"], "no entity labels"),
        (["--folder", "."], "goes with the name of a corpus"),
        (["--data", "btc", "--folder", "."], "btc.train is not in"),
        (["--data", "btc", "--sentences", "9"], "goes with synthetic data"),
        (["--data", "joined"], "empty line after each"),
        (["--data", "spaced"], "only between sentences"),
    ],
)
def test_bad_options_exit_with_one_line(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("joined").write_text("a O\n" * 5)
    Path("spaced").write_text("a O\n\n" * 5)
    with pytest.raises(SystemExit, match=message) as caught:
        from_command(*words)
    assert "\n" not in str(caught.value)


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """The file that a loopback server offers as WikiGold."""
    source = dataclasses.replace(
        corpora.SOURCES["wikigold"], files={"w.txt": hashlib.sha256(TEXT.encode()).hexdigest()}
    )
    served = tmp_path / "site" / source.location / "w.txt"
    served.parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setitem(corpora.SOURCES, "wikigold", source)
        monkeypatch.setattr(corpora, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_a_download_is_kept_and_credited(upstream, capsys):
    upstream.write_bytes(TEXT.encode())
    corpus = from_command("--data", "wikigold")
    assert corpus.train + corpus.dev + corpus.test == SENTENCES
    assert "Balasuriya" in capsys.readouterr().err
    upstream.unlink()
    assert from_command("--data", "wikigold") == corpus


def test_a_failed_or_altered_download_is_refused_and_not_kept(upstream, tmp_path):
    with pytest.raises(SystemExit, match=r"Could not download.*--folder"):
        from_command("--data", "wikigold")
    upstream.write_bytes(TEXT.replace("Lima", "Rome").encode())
    with pytest.raises(SystemExit, match="checksum"):
        from_command("--data", "wikigold")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


COUNTS = {  # Sentences, tokens and entities of each file.
    "ud_english_ewt": [(12544, 204577, 0), (2001, 25147, 0), (2077, 25094, 0)],
    "btc": [(6338, 99933, 8779), (1001, 15027, 1730), (2001, 35428, 4376)],
    "uner_english_ewt": [(2001, 25149, 966), (2077, 25097, 1088)],
    "wikigold": [(1696, 39007, 3558)],
}


@pytest.mark.skipif(not DATA.is_dir(), reason="the public corpora are not beside the repository")
@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.slow
def test_public_corpora_have_their_published_counts(name):
    for file, checksum in corpora.SOURCES[name].files.items():
        assert hashlib.sha256((DATA / name / file).read_bytes()).hexdigest() == checksum
    corpus = from_command("--data", name, "--folder", DATA, task="pos")
    assert corpus.task == corpora.SOURCES[name].task
    parts = [corpus.train, corpus.dev, corpus.test]
    while len(parts) > len(COUNTS[name]):
        parts[:2] = [parts[0] + parts[1]]
    entities = [sum(tag.startswith("B-") for row in part for _, tag in row) for part in parts]
    assert [(len(part), sum(map(len, part)), count) for part, count in zip(parts, entities)] == COUNTS[name]


def test_splitting_loses_no_token_and_cuts_no_entity():
    draw = random.Random(0)
    for limit in range(3, 40):
        pieces = draw.choices([["O"], ["B-X"], ["B-X", "I-X"], ["B-Y", "I-Y", "I-Y"]], k=30)
        sentence = [(str(place), tag) for place, tag in enumerate(tag for piece in pieces for tag in piece)]
        parts = corpora.split_long([sentence], limit)
        assert [token for part in parts for token in part] == sentence
        assert all(0 < len(part) <= limit and part[0][1][0] != "I" for part in parts)
    assert [*map(len, corpora.split_long([[("a", "DET")] * 128, [("a", "DET")] * 129]))] == [128, 128, 1]


def test_an_entity_longer_than_the_limit_is_split_with_a_notice(capsys):
    parts = corpora.split_long([[("a", "B-X"), ("b", "I-X"), ("c", "I-X")]], 2)
    assert parts == [[("a", "B-X"), ("b", "I-X")], [("c", "B-X")]]
    assert "was split" in capsys.readouterr().err


def test_scores_are_strict():
    assert reporting.entity_f1([["B-X", "I-X"], ["B-X-"]], [["I-X", "I-X"], ["B-X-"]]) == pytest.approx(2 / 3)
    assert reporting.entity_f1([["B-X"]], [["B-X-"]]) == reporting.entity_f1([], []) == 0
    assert reporting.invalid_sequences([["B-X", "I-X"], [], ["I-X", "O", "I-X"], ["B-X", "I-Y"]]) == 2


def test_a_gain_counts_only_if_every_seed_shows_it(capsys):
    before = [80.0, 70.0, 75.0]
    reporting.gains(
        "F1", {"up": (before, [81, 73, 77]), "down": (before, [79, 69, 74]), "mixed": (before, [89, 69, 76])}
    )
    reporting.gains("F1", {"once": ([80.0], [90.0])})
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "up +2.00 (+1.00 to +3.00) better in every seed" in lines
    assert "down -1.00 (-1.00 to -1.00) worse in every seed" in lines
    assert "mixed +3.00 (-1.00 to +9.00) unclear: better in 2 of 3" in lines
    assert "once +10.00 one run cannot tell" in lines


def test_tables_and_plots(tmp_path, capsys):
    reporting.table("Scores", ["model", "F1"], reporting.progress([["HMM", 87.623]], "rows"))
    assert capsys.readouterr().out == "\nScores\nmodel     F1\n-----  -----\nHMM    87.62\n"
    reporting.learning_curve(tmp_path / "new" / "curve.png", {"CRF": ([1, 2], [0.5, 0.7])}, "epoch", "F1")
    reporting.heat_map(tmp_path / "new" / "map.png", [[0.5, float("-inf")]], ["O"], ["$\\x$", "b"], "Trellis")
    assert [path.read_bytes()[1:4] for path in (tmp_path / "new").iterdir()] == [b"PNG", b"PNG"]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (NotImplementedError(), "needs your viterbi"),
        (ModuleNotFoundError("", name="matplotlib.figure"), "pip install matplotlib$"),
        (ModuleNotFoundError("", name="crf"), "copy crf.py"),
        (PermissionError("results"), "stopped: results"),
    ],
)
def test_an_experiment_that_cannot_run_says_why(error, message):
    def viterbi():
        raise error

    with pytest.raises(SystemExit, match=message):
        reporting.run(viterbi)

"""The hw5 experiment on the reference solutions, and the stand-ins of its visible tests."""

import ast
import importlib
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import torch
from conftest import ROOT

PUBLIC = ROOT / "assignments" / "hw5_ner"
EARLIER = tomllib.loads((PUBLIC / "assignment.toml").read_text("utf-8"))["earlier"]


@pytest.fixture
def handout(tmp_path, monkeypatch):
    """A solved handout as the working folder, whose modules are forgotten afterwards."""
    files = [*(ROOT / "assignments" / "common").glob("*.py"), *PUBLIC.glob("*.py"), PUBLIC / "assignment.toml"]
    files += [ROOT / "solutions" / hw / f"{module}.py" for module, hw in EARLIER.items()]
    files += (ROOT / "solutions" / "hw5_ner").glob("*.py")
    for file in files:
        shutil.copy(file, tmp_path)
        monkeypatch.delitem(sys.modules, file.stem, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield tmp_path
    torch.set_num_threads(threads)
    for file in files:
        sys.modules.pop(file.stem, None)


@pytest.fixture
def run(handout, monkeypatch, capsys):
    def run(*args):
        monkeypatch.setattr(sys, "argv", ["experiment.py", *map(str, args)])
        importlib.import_module("reporting").run(importlib.import_module("experiment").main)
        return capsys.readouterr().out

    return run


def write_data(count, *extra):
    sentences = [*extra, *importlib.import_module("synthetic").ner_sentences(count, 0)]
    Path("own.conll").write_text("\n\n".join("\n".join(map("\t".join, s)) for s in sentences), "utf-8")
    return "own.conll"


def row(output, start):
    """The numbers in the table row that starts with these words."""
    (line,) = re.findall("^" + " +".join(start.split()) + "  (.*)", output, re.MULTILINE)
    return [float(cell) for cell in line.split()]


@pytest.fixture
def small_bert(handout):
    """A folder with an untrained BERT of 20 positions, whose pieces are single letters."""
    transformers = pytest.importorskip("transformers")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    folder = handout / "bert"
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    sizes = {"hidden_size": 8, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=20, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.mark.slow
def test_constrained_viterbi_beats_greedy_and_is_valid(run):
    output = run("--epochs", 2)
    _, f1, invalid = row(output, "with CRF constrained")
    assert invalid == 0
    for greedy in (row(output, "with CRF greedy"), row(output, "without CRF greedy")):
        assert greedy[1] < f1
        assert greedy[2] > 0
    assert sorted(path.name for path in Path("results").iterdir()) == ["learning_curve.png", "transitions.png"]


def test_scores_agree_with_seqeval(handout):
    fitting, reporting, synthetic = map(importlib.import_module, ["fitting", "reporting", "synthetic"])
    fitted = fitting.Trainer(fitting.Tiny(), synthetic.LABELS, 2, 0).fit(synthetic.ner_sentences(100, 0))
    test = synthetic.ner_sentences(40, 0, held_out=True)
    scores = fitted.scores(test)["greedy"]
    paths = [fitted.tagger.encoder(ids[None])[0].argmax(1) for ids, _ in fitted.examples(test)]
    pred = [[synthetic.LABELS[tag] for tag in path] for path in paths]
    assert 0 < scores["f1"] == pytest.approx(reporting.entity_f1([[tag for _, tag in s] for s in test], pred))
    assert 0 < scores["invalid"] == reporting.invalid_sequences(pred)


def test_label_study_on_own_file_with_a_long_sentence(run):
    importlib.import_module("label_study").ROUNDS = 1
    output = run("--study", "labels", "--epochs", 1, "--data", write_data(110, [("word", "O")] * 140))
    assert row(output, "vote, at least 2")[1] < row(output, "vote, at least 1")[1]
    curves = [row(output, choice) for choice in ("random", "least confidence", "token entropy")]
    assert [len(curve) for curve in curves] == [2, 2, 2]
    assert len({curve[0] for curve in curves}) == 1
    assert Path("results/active_learning.png").exists()


def test_pretrained_encoder_from_a_folder(run, small_bert):
    output = run("--encoder", small_bert, "--epochs", 1, "--data", write_data(30))
    assert row(output, "with CRF constrained")[2] == 0


def test_every_word_gets_the_vector_of_its_first_piece(small_bert):
    short, awkward = ["ab", "c", "def"], ["\u200b", "x" * 40, *["long"] * 12, "\u200b"]
    sentences = [[(word, "O") for word in words] for words in (short, awkward, ["g"])]
    encoder = importlib.import_module("pretrained").Pretrained(str(small_bert), sentences)
    assert encoder.vectors[tuple(awkward)].shape == (len(awkward), 32)
    alone = encoder.model(**encoder.tokenizer("ab c def", return_tensors="pt")).last_hidden_state[0]
    torch.testing.assert_close(encoder.vectors[tuple(short)][:, -8:].float(), alone[[1, 3, 4]], atol=5e-3, rtol=0)


def test_incomplete_encoder_folder(run, small_bert):
    (small_bert / "vocab.txt").unlink()
    with pytest.raises(SystemExit, match=r"has no tokenizer|Could not load"):
        run("--encoder", small_bert)
    (small_bert / "config.json").unlink()
    with pytest.raises(SystemExit, match=r"^Could not load[^\n]*$"):
        run("--encoder", small_bert)


def test_missing_transformers_is_one_line(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SystemExit, match=r"^[^\n]*pip install transformers$"):
        run("--encoder", "any")


def test_missing_earlier_module_is_named(run, handout):
    (handout / "crf.py").unlink()
    with pytest.raises(SystemExit, match=r"copy crf\.py"):
        run()


def test_unusable_data_is_refused(run):
    Path("plain.conll").write_text("a\tO\nb\tO\n\n" * 5, "utf-8")
    with pytest.raises(SystemExit, match="0 entity types"):
        run("--data", "plain.conll")
    with pytest.raises(SystemExit, match="needs 80 training sentences"):
        run("--study", "labels", "--data", write_data(20))


@pytest.mark.parametrize("module", EARLIER)
def test_stand_in_has_every_public_name(module):
    def names(path):
        body = ast.parse(path.read_text("utf-8")).body
        found = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        found |= {node.targets[0].id for node in body if isinstance(node, ast.Assign)}
        return {name for name in found if not name.startswith("_")}

    reference = ROOT / "solutions" / EARLIER[module] / f"{module}.py"
    assert names(reference) == names(PUBLIC / "tests" / "stand_ins" / f"{module}.py")

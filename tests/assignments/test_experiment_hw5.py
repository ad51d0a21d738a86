"""The hw5 experiment on the reference solutions, and the stand-ins of its visible tests."""

import ast
import importlib
import itertools
import json
import pickle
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
def command(handout, monkeypatch, capsys):
    def command(script, *args):
        monkeypatch.setattr(sys, "argv", [f"{script}.py", *map(str, args)])
        importlib.import_module("reporting").run(importlib.import_module(script).main)
        return capsys.readouterr().out

    return command


@pytest.fixture
def run(command):
    return lambda *args: command("experiment", "--seeds", 1, *args)


def fit(encoder=None, sentences=10, epochs=1):
    fitting, synthetic = map(importlib.import_module, ["fitting", "synthetic"])
    trainer = fitting.Trainer(encoder or fitting.Tiny(), synthetic.LABELS, epochs, 0)
    return trainer.fit(synthetic.ner_sentences(sentences, 0))


@pytest.fixture
def saved(handout):
    """A barely trained tagger, where tag.py looks for one."""
    path = handout / "results" / "tagger.pt"
    path.parent.mkdir()
    importlib.import_module("trained").save(path, fit(sentences=2), "own.conll")
    return path


def write_data(count, *extra):
    sentences = [*extra, *importlib.import_module("synthetic").ner_sentences(count, 0)]
    Path("own.conll").write_text("\n\n".join("\n".join(map("\t".join, s)) for s in sentences), "utf-8")
    return "own.conll"


def row(output, start):
    """The numbers in the table row that starts with these words, without their ranges."""
    (line,) = re.findall("^" + " +".join(start.split()) + "  (.*)", output, re.MULTILINE)
    return [float(cell) for cell in re.sub(r"\(.*?\)", "", line).split()]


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
def test_the_experiment_leaves_a_tagger_that_finds_entities(run, command):
    output = run("--epochs", 2)
    _, f1, invalid = row(output, "with CRF constrained")
    assert invalid == 0
    for greedy in (row(output, "with CRF greedy"), row(output, "without CRF greedy")):
        assert greedy[1] < f1
        assert greedy[2] > 0
    assert "Strict entity F1" in output
    kept = {"errors.html", "learning_curve.png", "tagger.pt", "transitions.png"}
    assert {path.name for path in Path("results").iterdir()} == kept

    tagged = command("tag", "Maria flew to Lagos.")
    assert "only synthetic text" in tagged
    assert re.search(r"\[Maria.* PER\].* \[Lagos LOC\]\.\n +[\d.]+%  PER  Maria", tagged)


STYLES = [
    {},
    {"hw5_ner": "loops", "hw4_crf": "loops", "hw3_emissions": "loops"},
    {"hw5_ner": "tensors", "hw4_crf": "backwards", "hw3_emissions": "library"},
]


@pytest.mark.parametrize("styles", STYLES, ids=["reference", "loops", "tensors"])
def test_a_saved_tagger_is_the_trained_one_in_every_style_of_solution(handout, styles):
    for hw, style in styles.items():
        for file in (ROOT / "solutions" / hw / "alternatives" / style).glob("*.py"):
            if (handout / file.name).exists():
                shutil.copy(file, handout)
    trained = importlib.import_module("trained")
    fitted = fit(sentences=4)
    trained.save(handout / "tagger.pt", fitted, "synthetic")
    words = ["Maria", "Zwibson", "flew", "to", "Lagos", "quickly"]
    wanted = trained.find_entities(fitted.tagger, fitted.read(words))
    assert fitted.tagger.crf.transitions.abs().max() > 0.05  # More than four steps at the encoder's rate could give.
    for copy in (trained.load(handout / "tagger.pt"), pickle.loads(pickle.dumps(fitted))):
        assert torch.equal(copy.tagger.crf.transitions, fitted.tagger.crf.transitions)
        assert torch.equal(copy.tagger.encoder(copy.read(words)[None]), fitted.tagger.encoder(fitted.read(words)[None]))
        assert trained.find_entities(copy.tagger, copy.read(words)) == wanted


def test_confidence_is_the_share_of_the_valid_paths_that_have_the_entity(handout):
    bio, crf, trained, tagger = map(importlib.import_module, ["bio", "crf", "trained", "tagger"])
    labels = ["O", "B-X", "I-X", "B-Y", "I-Y"]
    torch.manual_seed(0)
    model, emissions = tagger.CRFTagger(torch.nn.Identity(), labels), torch.randn(4, 5)
    torch.nn.init.normal_(model.crf.transitions)
    emissions[range(4), [1, 2, 0, 3]] += 4
    paths = [p for p in itertools.product(range(5), repeat=4) if bio.is_valid_sequence([labels[tag] for tag in p])]
    shares = torch.stack([crf.crf_score(emissions, model.crf.transitions, torch.tensor(p)) for p in paths]).softmax(0)
    spans = [bio.bio_decode([labels[tag] for tag in path]) for path in paths]
    wanted = {span: shares[[span in found for found in spans]].sum().item() for span in [("X", 0, 2), ("Y", 3, 4)]}
    assert trained.find_entities(model, emissions) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("Dr. O’Neil’s U.S. trip didn't cost $3.50!", ["Dr. O'Neil 's U.S. trip did n't cost $ 3.50 !"]),
        ("@ada joined AT&T (#news). See https://a.org/b.", ["@ ada joined AT&T ( #news ) .", "See https://a.org/b ."]),
        ("Zoe\u0308 met Jean-Luc", ["Zoe\u0308 met Jean-Luc"]),
        ("so " * 127 + "New York", ["so " * 125 + "so", "so New York"]),
        ('He said "Go." Then (we left.) "Why?"', ['He said " Go . "', "Then ( we left . )", '" Why ? "']),
        ("  ", []),
        ("Maria\nChen flew from New\r\nYork.\n  she left", ["Maria Chen flew from New York .", "she left"]),
        ("A title\r\n \r\nIts text\r\rMore", ["A title", "Its text", "More"]),
        (
            "J. Li of Acme Inc. paid, e.g. Ann at 10:30. So did I. Good",
            ["J. Li of Acme Inc. paid , e.g. Ann at 10:30 .", "So did I .", "Good"],
        ),
        ("See www.a.org/b?c=1&D=2, or mail a.b@c.org.", ["See www.a.org/b?c=1&D=2 , or mail a.b@c.org ."]),
        ("सीता दिल्ली में हैं। राहुल आए।", ["सीता दिल्ली में हैं ।", "राहुल आए ।"]),
        ("சென்னை நகரம். سَافَرَتْ مَارِيَا", ["சென்னை நகரம் .", "سَافَرَتْ مَارِيَا"]),
        ("ฉันชอบกินข้าว", ["ฉัน ชอบ กิน ข้าว"]),
        ("她很高兴。他也是。", ["她 很 高兴 。", "他 也是 。"]),
        ("😀 👩‍👩‍👧🇳🇬 Ada", ["😀 👩‍👩‍👧 🇳🇬 Ada"]),
    ],
)
def test_typed_text_is_cut_like_the_training_data(handout, line, wanted):
    found = list(importlib.import_module("raw_text").sentences(line))
    assert all(line[w.start : w.end].replace("’", "'") == w.text for words in found for w in words)
    assert [" ".join(word.text for word in words) for words in found] == wanted


@pytest.mark.parametrize("name", ["my notes.txt", "data/news.csv", "../a/b.json"])
def test_the_name_of_a_missing_file_is_not_tagged(name, saved, command):
    with pytest.raises(SystemExit, match="There is no file"):
        command("tag", name)


def test_words_need_no_quotes(saved, command):
    assert command("tag", "Maria", "left", "Booking.com") == command("tag", "Maria left Booking.com")


def test_a_file_is_tagged_like_its_text(saved, command):
    text = "Zoë left\x1b[2J.\n\n" + "Word " * 130
    Path("notes.txt").write_text(text, "utf-8-sig", newline="\r\n")
    output = command("tag", "notes.txt")
    assert output == command("tag", text, "--model", saved.parent)
    assert "Zoë" in output
    assert "\x1b" not in output
    assert "synthetic" not in output


def test_json_gives_offsets_into_the_text_as_it_was_saved(saved, command, monkeypatch):
    monkeypatch.setattr("trained.find_entities", lambda tagger, inputs: {("PER", 1, 3): 0.5})
    text = "😀 Zoë\r\nChen left.\r\n\r\nThen Ada Li came."
    Path("notes.txt").write_bytes(text.encode())
    found = json.loads(command("tag", "notes.txt", "--json"))
    assert found[0] == {"text": "Zoë\r\nChen", "type": "PER", "start": 2, "end": 11, "probability": 0.5}
    assert [text[entity["start"] : entity["end"]] for entity in found] == ["Zoë\r\nChen", "Ada Li"]
    assert "😀 [Zoë Chen PER] left.\n" in command("tag", "notes.txt")


def test_a_tagger_in_the_first_format_still_loads(saved, command):
    before = command("tag", "Maria left.")
    torch.save(torch.load(saved) | {"format": 1}, saved)
    assert command("tag", "Maria left.") == before


def test_tag_names_the_cause_when_it_cannot_run(saved, command):
    Path("old.txt").write_text("Zoë", "latin-1")
    Path("big.txt").write_text("a" * (10**6 + 1))
    for text, cause in {" ": "no text", "gone.txt": "no file", "old.txt": "not UTF-8", "big.txt": "1 MB"}.items():
        with pytest.raises(SystemExit, match=cause):
            command("tag", text)

    whole, contents = saved.read_bytes(), torch.load(saved)
    del contents["weights"]["crf.transitions"]
    for changed, cause in [(contents, r"changed since.*crf\.transitions"), (contents | {"format": 3}, "format 3")]:
        torch.save(changed, saved)
        with pytest.raises(SystemExit, match=cause):
            command("tag", "Ada")
    for damaged in (whole[:999], b"", b"some text", pickle.dumps(Path("code"), protocol=2)):
        saved.write_bytes(damaged)
        with pytest.raises(SystemExit, match="not a saved tagger"):
            command("tag", "Ada")
    saved.unlink()
    with pytest.raises(SystemExit, match=r"no tagger.*experiment\.py"):
        command("tag", "Ada")


def test_the_error_page_sorts_each_mistake_and_shows_words_as_text(handout):
    analysis = importlib.import_module("error_analysis")
    gold = [("A", 0, 1), ("A", 1, 2), ("A", 2, 4), ("A", 4, 6), ("A", 6, 7)]
    predicted = [("A", 0, 1), ("<b>", 1, 2), ("A", 2, 3), ("<b>", 5, 6), ("A", 7, 8)]
    assert [analysis.outcome(span, predicted) for span in gold] == list(analysis.OUTCOMES)[:5]
    sentence = analysis.Tagged(["Ada", "<script>", *"cdefgh"], gold, dict.fromkeys(predicted, 0.5))
    assert analysis.count_outcomes([sentence]) == dict.fromkeys(analysis.OUTCOMES, 1)
    page = analysis.page("<i>", [sentence], [[("Ada", "B-A"), ("c", "O"), ("d", "O")]])
    assert not re.search("<(script|b|i)>", page)
    text = " ".join(re.sub("<.*?>", " ", page).split())
    assert "A 5 33.3 20.0 25.0" in text
    assert "seen 1 100.0 100.0 100.0 unseen, made of known words 1 0.0 0.0 0.0 unseen, with a new word 3" in text


def test_the_error_page_draws_rare_kinds_of_error_beside_common_ones(handout):
    analysis = importlib.import_module("error_analysis")
    touching = analysis.Tagged(["Ada", "Li"], [("A", 0, 1), ("A", 1, 2)], {("A", 0, 2): 0.5})
    missed = analysis.Tagged(["in", "Lima"], [("A", 1, 2)], {})
    spurious = analysis.Tagged(["in", "May"], [], {("A", 1, 2): 0.5})
    page = analysis.page("", [touching] * 20 + [missed, spurious], [])
    assert [page.count(f">{word}<") for word in ("Ada", "Lima", "May")] == [1, 1, 1]


def test_the_crf_on_features_tags_unseen_words(run):
    output = run("--study", "pos", "--sentences", 150, "--epochs", 2)
    everything, _, unseen = row(output, "test")
    assert everything > 75
    assert unseen > 55


def test_scores_agree_with_seqeval(handout):
    reporting, synthetic = map(importlib.import_module, ["reporting", "synthetic"])
    fitted = fit(sentences=100, epochs=2)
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
    assert len(set(row(output, "0"))) == 1  # Every choice starts from the same tagger.
    assert len(row(output, "400")) == 3
    assert Path("results/active_learning.png").exists()


def test_pretrained_encoder_from_a_folder(run, command, small_bert, monkeypatch):
    output = run("--encoder", small_bert.name, "--epochs", 1, "--data", write_data(30))
    assert row(output, "with CRF constrained")[2] == 0
    monkeypatch.chdir(small_bert)
    assert "Quentin" in command("tag", "Quentin is in no training sentence.")


def test_a_saved_head_reads_new_text_as_the_trained_one_does(handout, small_bert):
    trained = importlib.import_module("trained")
    fitted = fit(importlib.import_module("pretrained").Frozen(str(small_bert)), sentences=4)
    trained.save(handout / "tagger.pt", fitted, "synthetic")
    scores = [
        one.tagger.encoder(one.read(["new", "text"])[None]) for one in (fitted, trained.load(handout / "tagger.pt"))
    ]
    assert torch.equal(*scores)


def test_fine_tuning_moves_the_encoder_and_is_saved_whole(run, handout, small_bert):
    output = run("--encoder", small_bert.name, "--fine-tune", "--epochs", 1, "--data", write_data(12))
    assert row(output, "with CRF constrained")[2] == 0
    saved = importlib.import_module("trained").load(handout / "results" / "tagger.pt")
    before, after = (
        model.encoder.layer[0].output.dense.weight for model in (saved.read.model, saved.tagger.encoder.model)
    )
    assert not torch.equal(before, after.cpu())

    short, awkward = saved.read(["ab", "c"]), saved.read(["\u200b", "x" * 40, *["long"] * 5])
    together = saved.tagger.encoder(torch.nn.utils.rnn.pad_sequence([awkward, short], batch_first=True))
    pieces = saved.read.tokenizer("ab c", return_tensors="pt").to(after.device)
    states = saved.tagger.encoder.model(**pieces).last_hidden_state[:, [1, 3]].cpu()
    torch.testing.assert_close(together[1:, :2], saved.tagger.encoder.head(states), atol=1e-4, rtol=0)


def test_every_word_gets_the_vector_of_its_first_piece(small_bert):
    short, awkward = ["ab", "c", "def"], ["\u200b", "x" * 40, *["long"] * 12, "\u200b"]
    sentences = [[(word, "O") for word in words] for words in (short, awkward, ["g"])]
    encoder = importlib.import_module("pretrained").Frozen(str(small_bert), sentences)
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
def test_stand_in_has_every_public_name(module, course):
    """But for optional exercises, which nothing here builds on."""

    def names(text):
        body = ast.parse(text).body
        found = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        found |= {node.targets[0].id for node in body if isinstance(node, ast.Assign)}
        return {name for name in found if not name.startswith("_")}

    reference = course.plan(EARLIER[module]).trimmed(module)
    assert names(reference) == names((PUBLIC / "tests" / "stand_ins" / f"{module}.py").read_text("utf-8"))

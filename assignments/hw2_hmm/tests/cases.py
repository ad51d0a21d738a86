"""Small public inputs for each exercise, from the main idea to the edges. The first that goes wrong is shown."""

import numpy as np
from hmm_examples import CORPUS, cycle_model, garden_model, model, rare_word_model, strict_model, toy_model
from hmm_model import log_sum_exp
from hmm_notes import cell_note, path_note

from seqcheck import case, plain, scenario

# "Ann" and "ran" occur once, "cats" twice with one tag, and "fish" twice with two.
RARE = [[("Ann", "N"), ("ran", "V")], [("cats", "N"), ("fish", "V"), ("cats", "N")], [("fish", "N")]]


def tokens(text):
    """Sentences from a text such as "dogs/N fish/V | cod/N"."""
    return [[tuple(token.split("/")) for token in sentence.split()] for sentence in text.split("|")]


def tiny_alike(value):
    """Logs of very small probabilities, which stand in for 0 in many ways, all become one word."""
    value = plain(value)
    if isinstance(value, list):
        return [tiny_alike(item) for item in value]
    return "tiny" if isinstance(value, float) and -np.inf < value < -9 else value


def changed_tables(hmm, fresh):
    names = ["log_start", "log_trans", "log_stop", "log_emit"]
    return [name for name in names if not np.array_equal(getattr(hmm, name), getattr(fresh, name))]


def split(test, predicted, note):
    return case(tokens("dogs/N fish/V"), tokens(test), [list(tags) for tags in predicted.split()], note=note)


def fit_names(fit_hmm):
    """These are the tags and the words."""
    hmm = fit_hmm([[("go", "V"), ("Ann", "N")]], 1.0)
    return hmm.tags, hmm.words


def fit_start(fit_hmm):
    """The start, as probabilities. Three of the four sentences start with N."""
    return np.exp(fit_hmm(CORPUS).log_start)


def fit_moves(fit_hmm):
    """The transitions and the stop, as probabilities. N comes twice before V, and once at the end of a sentence."""
    hmm = fit_hmm([[("dogs", "N"), ("fish", "V")], [("cod", "N"), ("eat", "V"), ("cod", "N")]])
    return np.exp(hmm.log_trans), np.exp(hmm.log_stop)


def fit_emissions(fit_hmm):
    """The emissions, as probabilities. The rows are N and V, and the columns cod, dogs, eat, fish and <unk>."""
    return np.exp(fit_hmm(CORPUS).log_emit)


def fit_zeros(fit_hmm):
    """These are logs. V never follows V, and N is never "eat"."""
    hmm = fit_hmm(CORPUS)
    return hmm.log_trans[1][1], hmm.log_emit[0][2]


def fit_smooth_start(fit_hmm):
    """The start, as probabilities, with alpha = 1. There are 4 sentences and 2 outcomes."""
    return np.exp(fit_hmm(CORPUS, 1.0).log_start)


def fit_smooth_moves(fit_hmm):
    """The transitions and the stop, as probabilities, with alpha = 1. N has 7 tokens, V has 4, and each 3 outcomes."""
    hmm = fit_hmm(CORPUS, 1.0)
    return np.exp(hmm.log_trans), np.exp(hmm.log_stop)


def fit_smooth_emissions(fit_hmm):
    """The emissions, as probabilities, with alpha = 1. The columns are cod, dogs, eat, fish and <unk>."""
    return np.exp(fit_hmm(CORPUS, 1.0).log_emit)


def fit_fraction(fit_hmm):
    """The emissions of "go" and "<unk>", as probabilities, with half a count added to each."""
    return np.exp(fit_hmm([[("go", "V")]], 0.5).log_emit)


def joint_one_word(log_joint):
    """A sentence of one word starts, emits and stops, and has no transition."""
    return log_joint(toy_model(), ["dogs"], ["N"])


def joint_two_words(log_joint):
    """The factors are 0.2, 0.6, 0.5, 0.5 and 0.3."""
    return log_joint(toy_model(), ["fish", "dogs"], ["V", "N"])


def joint_three_words(log_joint):
    """Three words have two transitions."""
    return log_joint(garden_model(), ["old", "man", "boats"], ["A", "N", "V"])


def joint_unseen(log_joint):
    """The model knows "dogs", and does not know "Dogs"."""
    return log_joint(toy_model(), ["fish", "Dogs"], ["N", "V"])


def joint_underflow(log_joint):
    """The probability is too small for a float, but its log is not."""
    return log_joint(rare_word_model(), ["yak"] * 12, ["N"] * 12)


def joint_impossible(log_joint):
    """No sentence stops after D."""
    return log_joint(strict_model(), ["the"], ["D"])


def different(sentences):
    return sorted({" ".join(f"{word}/{tag}" for word, tag in sentence) for sentence in sentences})


def sample_cycle(sample):
    """This model leaves nothing to chance and never stops, so the limit ends its sentence."""
    return sample(cycle_model(), 1, 4, np.random.default_rng(0))


def sample_stops(sample):
    """These are the different sentences among 300. The model has two, and neither is rare."""
    return different(sample(strict_model(), 300, 5, np.random.default_rng(0)))


def sample_choices(sample):
    """These are the different sentences among 300. Each tag has two words, and none is rare."""
    hmm = model("AB", "ab", [0.6, 0.4], [[0, 0, 1], [0, 0, 1]], [[0.6, 0.4, 0], [0, 0.4, 0.6]])
    return different(sample(hmm, 300, 3, np.random.default_rng(0)))


def sample_seeds(sample):
    """One seed gives the same sentences again, and another seed gives others."""
    first, again, other = (sample(toy_model(), 60, 3, np.random.default_rng(seed)) for seed in (0, 0, 1))
    return first == again, first == other


def sample_shares(sample):
    """A share 0.8 * 0.5 of the sentences should be dogs/N. Chance does not move that by 0.1 among 1,200."""
    sentences = sample(toy_model(), 1200, 1, np.random.default_rng(0))
    return sum(tuple(sentence[0]) == ("dogs", "N") for sentence in sentences) / 1200


def sample_none(sample):
    """No sentences are asked for."""
    return sample(toy_model(), 0, 3, np.random.default_rng(0))


def recursion_one_word(value_recursion):
    return value_recursion(toy_model(), ["fish"], np.max)


def recursion_max(value_recursion):
    return value_recursion(garden_model(), ["old", "man"], np.max)


def recursion_sum(value_recursion):
    return value_recursion(toy_model(), ["fish", "dogs", "fish"], log_sum_exp)


def recursion_min(value_recursion):
    return value_recursion(toy_model(), ["fish", "dogs"], np.min)


def recursion_unseen(value_recursion):
    return value_recursion(toy_model(), ["fish", "Dogs"], np.max)


def recursion_zeros(value_recursion):
    return value_recursion(strict_model(), ["the", "dog"], log_sum_exp)


def forward_one_word(forward):
    """One word has two paths and no transition. Their probabilities are 0.096 (N) and 0.048 (V)."""
    return forward(toy_model(), ["fish"])


def forward_two_words(forward):
    """The four paths have probabilities 0.0048 (N N), 0.00768 (N V), 0.009 (V N) and 0.00048 (V V)."""
    return forward(toy_model(), ["fish", "dogs"])


def forward_three_words(forward):
    """Three words and three tags have 27 paths."""
    return forward(garden_model(), ["old", "man", "boats"])


def forward_unseen(forward):
    """The model knows "dogs", and does not know "Dogs"."""
    return forward(toy_model(), ["fish", "Dogs"])


def forward_underflow(forward):
    """The probability is too small for a float, but its log is not."""
    return forward(rare_word_model(), ["yak"] * 12)


def forward_zeros(forward):
    """Only one path is possible, and its probability is 0.75."""
    return forward(strict_model(), ["the", "dog", "barks"])


def forward_impossible(forward):
    """Every path has probability 0."""
    return forward(strict_model(), ["dog", "the"])


def forward_leaves_model(forward):
    """These are the model's tables that the call changed."""
    hmm = toy_model()
    forward(hmm, ["fish", "dogs"])
    return changed_tables(hmm, toy_model())


def viterbi_one_word(viterbi):
    return viterbi(toy_model(), ["fish"])


def viterbi_two_words(viterbi):
    return viterbi(toy_model(), ["fish", "fish"])


def viterbi_garden_path(viterbi):
    return viterbi(garden_model(), ["old", "man", "boats"])


def viterbi_five_words(viterbi):
    return viterbi(garden_model(), ["old", "old", "boats", "man", "man"])


def viterbi_stop_decides(viterbi):
    return viterbi(garden_model(), ["old"])


def viterbi_unseen(viterbi):
    return viterbi(toy_model(), ["fish", "Dogs", "fish"])


def viterbi_underflow(viterbi):
    """This is the score. The probability is too small for a float, but its log is not."""
    return viterbi(rare_word_model(), ["yak"] * 12)[1]


def viterbi_zeros(viterbi):
    return viterbi(strict_model(), ["the", "dog", "barks"])


def viterbi_impossible(viterbi):
    """This is the score. Every path has probability 0."""
    return viterbi(strict_model(), ["dog", "the"])[1]


def viterbi_leaves_model(viterbi):
    """These are the model's tables that the call changed."""
    hmm = toy_model()
    viterbi(hmm, ["fish", "dogs"])
    return changed_tables(hmm, toy_model())


def perplexity_one_sentence(perplexity):
    """The sentence has probability 0.25, and takes three predictions."""
    return perplexity(strict_model(), [["the", "dog"]])


def perplexity_pooled(perplexity):
    """The sentences have probabilities 0.144 and 0.02196, and take five predictions in all."""
    return perplexity(toy_model(), [["fish"], ["fish", "dogs"]])


def perplexity_underflow(perplexity):
    """The probability is too small for a float, but the perplexity is not too large."""
    return perplexity(rare_word_model(), [["yak"] * 12])


def perplexity_impossible(perplexity):
    """The second sentence has probability 0."""
    return perplexity(strict_model(), [["the", "dog"], ["dog"]])


def class_words(fit_class_hmm):
    """These are the words. "Ann" and "ran" are rare, and "cats" and "fish" are not."""
    return fit_class_hmm(RARE, 0.0, 1).words


def class_emissions(fit_class_hmm):
    """The emissions, as probabilities. The rows are N and V, and the columns follow `words`."""
    return np.exp(fit_class_hmm(RARE, 0.0, 1).log_emit)


def class_chain(fit_class_hmm):
    """The start, the transitions and the stop, as probabilities. The classes have no part in them."""
    hmm = fit_class_hmm(RARE, 0.0, 1)
    return np.exp(hmm.log_start), np.exp(hmm.log_trans), np.exp(hmm.log_stop)


def class_threshold(fit_class_hmm):
    """These are the words. With rare = 2, every word is rare."""
    return fit_class_hmm(RARE, 0.0, 2).words


def class_smoothing(fit_class_hmm):
    """The emissions, as probabilities, with alpha = 0.5. A rare word that occurs twice counts twice for its classes."""
    return np.exp(fit_class_hmm([[("go", "V"), ("go", "V")]], 0.5, 2).log_emit)


def posterior_one_word(posteriors):
    """One word has a start, an emission and a stop."""
    return posteriors(toy_model(), ["fish"])


def posterior_two_words(posteriors):
    """The README lists the four paths of this sentence."""
    return posteriors(toy_model(), ["dogs", "fish"])


def posterior_garden_path(posteriors):
    """The words after "old" are evidence for its tag too."""
    return posteriors(garden_model(), ["old", "man", "boats"])


def posterior_unseen(posteriors):
    """The model does not know "Dogs"."""
    return posteriors(toy_model(), ["fish", "Dogs"])


def posterior_underflow(posteriors):
    """This is the first row. The sentence's probability is about 1e-360, which is 0 in a float."""
    return posteriors(rare_word_model(), ["yak"] * 12)[0]


def posterior_zeros(posteriors):
    """Only one path is possible."""
    return posteriors(strict_model(), ["the", "dog"])


def step_start(baum_welch_step):
    """The new start, as probabilities. It is the mean of the two first words' posteriors."""
    return np.exp(baum_welch_step(toy_model(), [["dogs", "fish"], ["fish"]]).log_start)


def step_moves(baum_welch_step):
    """The new transitions and stop, as probabilities. The README lists the four paths of this sentence."""
    new = baum_welch_step(toy_model(), [["dogs", "fish"]])
    return np.exp(new.log_trans), np.exp(new.log_stop)


def step_emissions(baum_welch_step):
    """The new emissions, as probabilities. "fish" counts twice, and "<unk>" never."""
    return np.exp(baum_welch_step(toy_model(), [["fish", "dogs", "fish"]]).log_emit)


def step_unseen(baum_welch_step):
    """The new emissions, as probabilities. The model does not know "Dogs"."""
    return np.exp(baum_welch_step(toy_model(), [["fish", "Dogs"]]).log_emit)


def step_underflow(baum_welch_step):
    """The new transitions, as probabilities. The sentence's probability is about 1e-360, which is 0 in a float."""
    return np.exp(baum_welch_step(rare_word_model(), [["yak"] * 12]).log_trans)


def step_zeros(baum_welch_step):
    """The new emissions, as logs. Two of the three words are never counted."""
    return baum_welch_step(toy_model(), [["fish"]]).log_emit


def step_leaves_model(baum_welch_step):
    """These are the tables of the old model that the step has changed."""
    hmm = toy_model()
    baum_welch_step(hmm, [["dogs", "fish"]])
    return changed_tables(hmm, toy_model())


CASES = {
    "most_frequent_tags": [
        case(tokens("run/V run/N run/N run/N run/A"), note='"run" is N three times out of five.'),
        case(tokens("go/V go/V | cats/N go/V | dogs/N"), note="V has the most tokens, and N has the most words."),
        case(tokens("Run/N run/V run/V"), note='"Run" and "run" are two words.'),
    ],
    "split_accuracy": [
        split("dogs/N fish/V cats/N eat/V", "NVNN", "Both known words are right, and one of the two unseen words."),
        split("fish/N cats/N", "NV", '"fish" is known, though it had another tag in training.'),
        split("dogs/N cats/N | dogs/N dogs/N dogs/N cats/N", "NN VVVV", "Tokens are pooled over the sentences."),
        split("dogs/N Dogs/N", "NV", '"Dogs" is unseen.'),
        [split("dogs/N", "N", "No word is unseen."), split("cats/N", "N", "No word is known.")],
    ],
    "fit_hmm": [
        fit_names,
        fit_start,
        fit_moves,
        fit_emissions,
        scenario(fit_zeros, view=tiny_alike),
        fit_smooth_start,
        fit_smooth_moves,
        fit_smooth_emissions,
        fit_fraction,
    ],
    "log_joint": [
        joint_one_word,
        joint_two_words,
        joint_three_words,
        joint_unseen,
        joint_underflow,
        scenario(joint_impossible, view=tiny_alike),
    ],
    "sample": [
        sample_cycle,
        sample_stops,
        sample_choices,
        sample_seeds,
        scenario(sample_shares, view=lambda share: abs(share - 0.4) < 0.1),
        sample_none,
    ],
    "value_recursion": [
        scenario(recursion_one_word, cell_note("fish", "NV")),
        scenario(recursion_max, cell_note("old man", "ANV")),
        scenario(recursion_sum, cell_note("fish dogs fish", "NV")),
        scenario(recursion_min, cell_note("fish dogs", "NV")),
        scenario(recursion_unseen, cell_note("fish Dogs", "NV")),
        scenario(recursion_zeros, cell_note("the dog", "DNV")),
    ],
    "forward": [
        forward_one_word,
        forward_two_words,
        forward_three_words,
        forward_unseen,
        forward_underflow,
        forward_zeros,
        scenario(forward_impossible, view=tiny_alike),
        scenario(forward_leaves_model, view=bool),
    ],
    "viterbi": [
        scenario(viterbi_one_word, path_note("fish", "One word has no transition.")),
        scenario(viterbi_two_words, path_note("fish fish", "Two words have four paths.")),
        scenario(viterbi_garden_path, path_note("old man boats", 'The best tag for "old" shows only later.')),
        scenario(viterbi_five_words, path_note("old old boats man man", "Five words have 243 paths.")),
        scenario(viterbi_stop_decides, path_note("old", "The stop decides which tag is best.")),
        scenario(viterbi_unseen, path_note("fish Dogs fish", 'The model does not know "Dogs".')),
        viterbi_underflow,
        scenario(viterbi_zeros, path_note("the dog barks", "Only one path is possible.")),
        scenario(viterbi_impossible, view=tiny_alike),
        scenario(viterbi_leaves_model, view=bool),
    ],
    "perplexity": [perplexity_one_sentence, perplexity_pooled, perplexity_underflow, perplexity_impossible],
    "word_classes": [
        [case(word) for word in ("dogs", "Walking", "1984", "#tags")],
        case("MP3", note="One character is a digit."),
        [case(word, note="The word mixes cases, or is all capitals.") for word in ("NASA", "eBay")],
        case("e-mail", note="A symbol is inside the word."),
        case("Émile", note="The first letter is not an English one."),
        case("a", note="The word has one character."),
    ],
    "fit_class_hmm": [class_words, class_emissions, class_chain, class_threshold, class_smoothing],
    "posteriors": [
        [posterior_two_words, posterior_garden_path],
        posterior_one_word,
        posterior_unseen,
        posterior_underflow,
        posterior_zeros,
    ],
    "baum_welch_step": [
        step_start,
        step_moves,
        step_emissions,
        step_unseen,
        step_underflow,
        scenario(step_zeros, view=tiny_alike),
        scenario(step_leaves_model, view=bool),
    ],
}

from tauwatch.common import fuzzy


def test_a_whole_name_beats_a_word_start_which_beats_the_inside_and_scattered_letters():
    names = ["cr", "my-crate", "scrape", "code-review", "car", "cellar"]
    scores = [fuzzy.score("cr", name) for name in names]
    assert scores == sorted(set(scores), reverse=True)
    assert scores[-1] > 0


def test_letters_out_of_order_do_not_match():
    assert fuzzy.score("rc", "car") == 0
    assert fuzzy.spread("rc", "car") is None


def test_spread_is_measured_nearest_the_end_of_a_path():
    assert fuzzy.spread("ab", "a/long/way/to/b/a_b") == 2


def test_words_of_a_sentence_match_in_any_order_but_only_unbroken():
    assert fuzzy.has_all(["list", "gent"], "agent list")
    assert not fuzzy.has_all(["agt"], "agent list")


def test_only_a_blank_starts_a_word_of_a_sentence():
    assert fuzzy.begins_word("ag", "pick an agent")
    assert not fuzzy.begins_word("ag", "pick-agent")

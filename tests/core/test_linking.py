import numpy as np

from spkplug import Voiceprint, unit
from spkplug.archive import linking
from tone_voices import Tones


def groups(vectors, recordings=None):
    voices = [Voiceprint(unit(np.array(vector, float)), 10.0) for vector in vectors]
    found = linking.link(voices, recordings or range(len(voices)), Tones()).groups
    return sorted(np.flatnonzero(found == group).tolist() for group in set(found.tolist()))


def test_a_chain_of_near_matches_does_not_merge_its_ends():
    angles = np.radians(np.arange(0, 181, 15))
    for members in groups(np.stack([np.cos(angles), np.sin(angles)], axis=1)):
        assert np.cos(np.ptp(angles[members])) >= 0.6


def test_two_speakers_of_one_recording_join_only_through_a_strong_match():
    assert groups([[1, 0], [1, 0]], [0, 0]) == [[0], [1]]
    assert groups([[1, 0], [1, 0.1], [1, 0]], [0, 0, 1]) == [[0, 1, 2]]
    assert groups([[1, 0], [1, 0.9], [1, 0]], [0, 0, 1]) == [[0, 2], [1]]


def test_a_larger_archive_asks_for_a_better_match():
    pair = np.zeros((2, 300))
    pair[:, 0], pair[1, 1] = 1, 0.9
    assert [0, 1] in groups(pair)
    assert [0, 1] not in groups([*pair, *np.eye(300)[2:]])


def test_a_regular_links_where_one_pair_alone_would_not():
    regular = np.eye(400)[1:41] * 0.58 + np.eye(400)[0]
    assert list(range(40)) in groups([*regular, *np.eye(400)[41:]])
    assert [0, 1] not in groups([*regular[:2], *np.eye(400)[41:]])


def test_a_group_s_match_counts_for_more_among_strangers_who_are_far_apart():
    trio = np.eye(60)[0] + 0.68 * np.eye(60)[1:4]
    assert [0, 1, 2] in groups([*trio, *np.eye(60)[5:]])
    one_channel = np.eye(60)[5:] + np.linspace(0, 1.3, 55)[:, None] * np.eye(60)[4]
    assert [0, 1, 2] not in groups([*trio, *one_channel])
    pair = np.eye(60)[0] + 0.6 * np.eye(60)[1:3]
    assert [0, 1] not in groups([*pair, *np.eye(60)[5:]])


def test_searching_by_cells_finds_what_the_full_search_does(monkeypatch):
    random = np.random.default_rng(0)
    people = np.r_[np.zeros(150, int), np.repeat(np.arange(1, 101), 2), np.arange(101, 500)]
    vectors = random.normal(size=(500, 64))[people] + 0.2 * random.normal(size=(len(people), 64))
    truth = sorted(np.flatnonzero(people == person).tolist() for person in range(500))
    assert groups(vectors) == truth
    monkeypatch.setattr(linking, "SEARCH_ALL", 0)
    monkeypatch.setattr(linking, "CELL", 32)
    assert groups(vectors) == truth

import numpy as np

from spkplug import Candidate, Voiceprint
from spkplug.arrays import unit
from spkplug_voices import linking, neighbours
from tone_voices import Tones

AXES = np.eye(114)


def person(cosine, count):
    """Recordings of one person, any two of which have this cosine."""
    return cosine**0.5 * AXES[0] + (1 - cosine) ** 0.5 * AXES[1 : count + 1]


def strangers(count, likeness):
    """Each has a cosine of up to `likeness` with the middle of `person`, and less with each other."""
    random = np.random.default_rng(0)
    share = likeness * np.linspace(0, 1, count)[:, None] ** 8
    own = unit(random.normal(size=(count, 64))) @ AXES[50:]
    return share * AXES[0] + (1 - share**2) ** 0.5 * own


def linked(vectors, recordings=None, names=(), seconds=None):
    seconds = seconds or [10.0] * len(vectors)
    voices = [
        Voiceprint(unit(np.array(each, float)), time) for each, time in zip(vectors, seconds, strict=True)
    ]
    return linking.link(voices, recordings or range(len(voices)), Tones(), names)


def groups(*arguments, **options):
    found = linked(*arguments, **options).groups
    return sorted(np.flatnonzero(found == group).tolist() for group in set(found.tolist()))


def test_a_chain_of_near_matches_does_not_merge_its_ends():
    angles = np.radians(np.arange(0, 181, 15))
    for members in groups(np.stack([np.cos(angles), np.sin(angles)], axis=1)):
        assert np.cos(np.ptp(angles[members])) >= 0.6


def test_two_speakers_of_one_recording_join_only_through_a_strong_match():
    assert groups([[1, 0], [1, 0]], [0, 0]) == [[0], [1]]
    assert groups([[1, 0], [1, 0.1], [1, 0]], [0, 0, 1]) == [[0, 1, 2]]
    assert groups([[1, 0], [1, 0.9], [1, 0]], [0, 0, 1]) == [[0, 2], [1]]


def test_more_strangers_ask_for_a_better_match():
    assert [0, 1] in groups(person(0.72, 2))
    assert [0, 1] not in groups([*person(0.72, 2), *strangers(300, 0.7)])


def test_a_match_counts_for_more_among_strangers_who_are_far_apart():
    assert [0, 1] in groups([*person(0.76, 2), *strangers(300, 0.3)])


def test_a_regular_links_where_one_pair_alone_would_not():
    assert list(range(40)) in groups([*person(0.73, 40), *strangers(300, 0.7)])
    assert [0, 1] not in groups([*person(0.73, 2), *strangers(300, 0.7)])


def test_a_regular_in_another_room_is_like_all_their_recordings_though_unlike_each():
    far = unit(0.66 * AXES[0] + 0.75 * AXES[49])
    assert (person(0.8, 5) @ far).max() < 0.6 < far @ unit(person(0.8, 5).sum(axis=0))
    voices = [far, *person(0.8, 5), *strangers(100, 0.3)]
    assert list(range(6)) in groups(voices)
    assert [0] in groups(voices, seconds=[1.0] + [10.0] * 105)


def test_words_that_agree_settle_a_doubtful_link_but_never_join_unlike_voices():
    crowd, ada = strangers(300, 0.7), [Candidate("Ada Lovelace", 0.95)] * 2
    assert [0, 1] in groups([*person(0.66, 2), *crowd], names=ada + [None] * 300)
    assert [0, 1] not in groups([*person(0.66, 2), *crowd], names=[Candidate("Ada", 0.95)] * 2 + [None] * 300)
    assert [0, 1] not in groups([*person(0.5, 2), *crowd], names=ada + [None] * 300)


def test_words_that_disagree_part_two_who_sound_alike():
    names = [Candidate("Ada Lovelace", 0.99), Candidate("Grace Hopper", 0.99)]
    assert [0, 1] in groups(person(0.72, 2))
    assert [0, 1] not in groups(person(0.72, 2), names=names)
    assert [0, 1] in groups([*person(0.8, 2), *strangers(10, 0.3)], names=names + [None] * 10)


def test_a_guest_who_sounds_like_one_other_in_a_large_archive_is_not_sure_to_be_them():
    crowd = strangers(200, 0.3)
    assert 0.8 < linked([*person(0.9, 2), *crowd]).fits[0] < 0.9
    assert linked([*person(0.9, 5), *crowd]).fits[0] > 0.99
    assert linked(person(0.9, 2)).fits[0] > 0.99
    assert (
        linked([*person(0.9, 2), *crowd], names=[Candidate("Ada Day", 0.9)] * 2 + [None] * 200).fits[0] > 0.99
    )


def test_where_only_regulars_go_unnamed_a_nameless_voice_is_likelier_a_regular():
    voices = [unit(0.612 * AXES[0] + 0.791 * AXES[49]), *person(0.8, 5), *strangers(100, 0.3)]
    guests = [Candidate(f"Guest Number{'x' * number}", 0.95) for number in range(100)]
    assert [0] in groups(voices)
    assert list(range(6)) in groups(voices, names=[None] * 6 + guests)


def test_searching_by_cells_finds_what_the_full_search_does(monkeypatch):
    random = np.random.default_rng(0)
    people = np.r_[np.zeros(150, int), np.repeat(np.arange(1, 101), 2), np.arange(101, 500)]
    vectors = random.normal(size=(500, 64))[people] + 0.2 * random.normal(size=(len(people), 64))
    truth = sorted(np.flatnonzero(people == person).tolist() for person in range(500))
    assert groups(vectors) == truth
    monkeypatch.setattr(neighbours, "SEARCH_ALL", 0)
    monkeypatch.setattr(neighbours, "CELL", 32)
    assert groups(vectors) == truth

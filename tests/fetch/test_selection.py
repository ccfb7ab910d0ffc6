from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from codemend.learn.fetch.selection import choose


def versions(text):
    return [Version(word) for word in text.split()]


def test_the_last_patch_of_each_minor_version_is_chosen():
    assert choose(versions("1.0 1.0.1 1.1 2.0 2.1rc1")) == versions("1.0.1 1.1 2.0")


def test_the_wanted_version_stands_for_its_minor_version():
    assert choose(versions("1.0 1.0.1 1.1"), Version("1.0")) == versions("1.0 1.1")


def test_a_library_of_pre_releases_alone_is_read():
    assert choose(versions("0.1a1 0.1b1")) == versions("0.1b1")


def test_a_long_history_keeps_the_neighbours_and_the_end_of_each_major_version():
    history = [Version(f"{major}.{minor}") for major in (1, 2, 3) for minor in range(20)]
    chosen = choose(history, Version("1.10"))
    assert len(chosen) == 12
    assert set(versions("1.8 1.9 1.10 1.11 1.12 1.19 2.19 3.19")) < set(chosen)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 20)), min_size=2, max_size=60), st.integers(1, 15))
def test_a_later_choice_adds_only_the_new_release(numbers, limit):
    *history, new = [Version(f"{major}.{minor}") for major, minor in sorted(numbers)]
    first = choose(history, limit=limit)
    assert len(first) == min(limit, len(history))
    assert choose([*history, new], known=first, limit=limit) == [*first, new]

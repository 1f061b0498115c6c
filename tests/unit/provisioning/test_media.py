"""Every verdict on lost data rests on the simulated media, so they are compared with a plain list of bytes."""

import random

from support.media import Media

SIZE = 64


def spelt_out(runs):
    return {offset: run.content for run in runs for offset in range(run.start, run.end)}


def test_media_behave_like_a_list_of_bytes():
    rng = random.Random(0)
    media, plain = Media(), [None] * SIZE
    for serial in range(500):
        start, end = sorted(rng.sample(range(SIZE + 1), 2))
        content = rng.choice([None, f"write {serial}"])
        before = {offset: plain[offset] for offset in range(start, end) if plain[offset]}
        assert spelt_out(media.within(start, end)) == before
        assert spelt_out(media.write(start, end - start, content)) == before
        plain[start:end] = [content] * (end - start)
        assert [media.at(offset) for offset in range(SIZE)] == plain

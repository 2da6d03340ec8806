"""Merging the lines of two versions against their base."""

import random

import pytest

from vault_tools.formats import merging


@pytest.mark.parametrize("seed", range(3))
def test_merged_lines_hold_what_either_side_wrote_and_merge_again_to_the_same(seed):
    chance = random.Random(seed)

    def edited(base, side):
        version = list(base)
        for number in range(chance.randrange(4)):
            at = chance.randrange(len(version) + 1)
            version[at : at + chance.randrange(2)] = [f"{side}{number}"] * chance.randrange(2)
        return version

    for _ in range(300):
        base = [chance.choice(["", f"line{number}"]) for number in range(chance.randrange(8))]
        ours, theirs = edited(base, "ours"), edited(base, "theirs")
        merged = merging.merged(base, ours, theirs).lines
        wanted = {
            line for line in ours + theirs if line not in base or (line in ours and line in theirs)
        }
        assert sorted(filter(None, merged)) == sorted(wanted - {""})
        again = merging.merged(base, merged, theirs).lines
        assert list(filter(None, again)) == list(filter(None, merged))

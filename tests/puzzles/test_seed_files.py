"""A file of seeds gives the same seeds however it was saved, or is refused at its line."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz import InputError
from kibitz.jobs.puzzles.sources import DealSource


def seeds_in(content, name="mes graines é.csv"):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    spans = DealSource.of(0, {"seeds": name, "shuffle": "microsoft"}).spans
    return [seed for first, last in spans for seed in range(first, last + 1)]


@given(
    seeds=st.lists(st.integers(1, 2**31 - 1), min_size=1, max_size=4),
    layout=st.sampled_from(
        [
            ("", "{}"),
            ("Deal\n", "{} # won"),
            ("Our deals\n\nWins;Seed\n", "3;{}"),
            ("seed,by\n", '"{}",é'),
        ]
    ),
    thousands=st.sampled_from(["", " ", "\u00a0", ","]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_no_way_of_saving_gives_other_seeds(seeds, layout, thousands, encoding):
    top, row = layout
    texts = [f"{seed:,}".replace(",", thousands) for seed in [7, *seeds]]
    content = (top + "\r\n".join(map(row.format, texts))).encode(encoding)
    try:
        assert seeds_in(content) == [7, *seeds]
    except InputError as error:
        assert thousands and "line" in str(error) and "thousands" in str(error)


@pytest.mark.parametrize(
    "text", ["[1, 2, 3, 982]", "1 2\n3 982", "# mine\n1..3\n982", "My deals\nseed\n1..3\n982.0"]
)
def test_lists_and_ranges(text):
    assert seeds_in(text) == [1, 2, 3, 982]


def test_a_workbooks_column():
    book = openpyxl.Workbook()
    for row in [["Wins", "Seed"], [3, 11982], [4, "1..2"]]:
        book.active.append(row)
    book.save("seeds.xlsx")
    assert seeds_in(None, "seeds.xlsx") == [11982, 1, 2]


@pytest.mark.parametrize("text", ["1\n#N/A\n", "seed,wins\n#REF!,1\n", "seed,wins\n,1\n"])
def test_a_lost_seed_is_not_skipped(text):
    with pytest.raises(InputError, match="line 2: "):
        seeds_in(text)

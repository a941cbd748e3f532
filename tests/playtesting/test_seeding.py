from kibitz.arena.loop import Bout
from kibitz.arena.seeding import BulkSeats
from kibitz.rules.rng import FIRST_BOT, stream, words_of


def test_games_get_the_same_chance_in_bulk_as_singly():
    bout, first = Bout.of(3, 10), (1 << 62) - 300  # the seed's high word changes along the way
    seats, in_bulk = BulkSeats(bout, 3, first), 0
    for number in [*range(700), 3, 650, *range(5000, 5100)]:
        chooser = seats.begin(number)
        in_bulk += chooser is seats
        streams = [stream(first + number, index) for index in range(5)]
        assert [words_of(bout.chance), words_of(bout.tick.order)] == [*map(words_of, streams[:2])]
        bout.length = number % 30  # some games outlast their draws
        for turn in range(bout.length):
            seat, count = turn % 3, (7, 1, 2, 1_500_000_000, 1 << 40)[(turn + number) // 3 % 5]
            expected = streams[FIRST_BOT + seat]._below(count) if count > 1 else 0
            assert chooser.pick(None, seat, range(count)) == expected
    assert in_bulk > 600

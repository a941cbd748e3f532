from kibitz.game.rng import FIRST_BOT, stream, words_of
from kibitz.simulate.bulk_seats import BulkSeats
from kibitz.simulate.loop import Episode


def test_games_get_the_same_chance_in_bulk_as_singly():
    episode, first = (
        Episode.of(3, 10),
        (1 << 62) - 300,
    )  # the seed's high word changes along the way
    seats, in_bulk = BulkSeats(episode, 3, first), 0
    for number in [*range(700), 3, 650, *range(5000, 5100)]:
        chooser = seats.begin(number)
        in_bulk += chooser is seats
        streams = [stream(first + number, index) for index in range(5)]
        assert [words_of(episode.chance), words_of(episode.tick.order)] == [
            *map(words_of, streams[:2])
        ]
        episode.length = number % 30  # some games outlast their draws
        for turn in range(episode.length):
            seat, count = turn % 3, (7, 1, 2, 1_500_000_000, 1 << 40)[(turn + number) // 3 % 5]
            expected = streams[FIRST_BOT + seat]._below(count) if count > 1 else 0
            assert chooser.pick(None, seat, range(count)) == expected
    assert in_bulk > 600

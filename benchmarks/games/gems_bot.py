"""A scripted bot for Gems.

It takes the swap that clears most of what is wanted, then the biggest and lowest.
"""

from __future__ import annotations

from gems import SIZE, matched

import kibitz


class Collector(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        return max(actions, key=lambda swap: self.worth(state, swap))

    def worth(self, state, swap):
        gems, (a, b) = state.gems[:], swap
        gems[a], gems[b] = gems[b], gems[a]
        cells = matched(gems)
        colours = [gems[cell] for cell in cells]
        wanted = sum(
            min(count, colours.count(colour)) for colour, count in enumerate(state.wanted) if count
        )
        return (
            wanted + 2 * len(cells & state.frost) + 0.25 * len(cells) + 0.1 * (max(cells) // SIZE)
        )

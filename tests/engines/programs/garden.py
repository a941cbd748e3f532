"""A game whose state has every kind of part that a learned bot reads. Each SDK has its twin."""

from dataclasses import dataclass

import kibitz

REST, PLOTS, WIDTH = -1, 12, 4
SKIES = ["", "{sun}", "雨", "🌧" * 90]


@dataclass(frozen=True)
class Garden(kibitz.Game):
    """Plant three plots in a line. Resting changes nothing, so positions come up again."""

    veiled: bool = False
    """It has secrets and no redeal, so a bot goes by `show`."""
    fixed: bool = False
    """It cannot be copied, so a bot has no previews."""

    @property
    def hidden(self):
        return self.veiled

    @property
    def copyable(self):
        return not self.fixed

    def setup(self, rng):
        return {
            "plots": [[0] * WIDTH for _ in range(PLOTS // WIDTH)],
            "masks": {"1": 0, "0": 0},
            "turn": 0,
            "diary": [],
            "skies": [],
            "rain=mm": 0.0,
            "note": None,
        }

    def actions(self, state, player):
        free = [plot for plot in range(PLOTS) if not state["plots"][plot // WIDTH][plot % WIDTH]]
        return [*free, REST] if player == state["turn"] else []

    def apply(self, state, player, plot, rng):
        if plot == REST:
            return state
        state["plots"][plot // WIDTH][plot % WIDTH] = player + 1
        state["masks"][str(player)] += 16**plot
        state["diary"].append({"plot": plot, "early": plot < 5})
        if plot % 5 == 0:
            state["skies"].append(rng.choice(SKIES))
        state["rain=mm"] += 2.25 * (plot - 6)
        state["turn"] = 1 - player
        return state

    def outcome(self, state):
        for row in state["plots"]:
            if row[1] and row[1] == row[2] and row[1] in (row[0], row[3]):
                return [2 - row[1], row[1] - 1]
        return None if len(state["diary"]) < 9 else [0.25, 0.75]

    def tags(self, state, player, plot):
        return ["edge", "west"] if plot % WIDTH == 0 else []

    def describe(self, state, player, plot):
        return "+?" if plot == REST else f"🌱🌱 {plot}, é_{plot % WIDTH}"

    def show(self, state, player):
        rows = ["".join(".x🌳"[cell] + "|" for cell in row) for row in state["plots"]]
        rain, days = int(4 * state["rain=mm"]), len(state["diary"])
        return "\n".join([*rows, "", f"{player} rain {rain} {days} {{días}} 1234567890"])

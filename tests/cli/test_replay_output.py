"""What `kibitz replay` prints of each state."""

from pathlib import Path

import kibitz

RULES = """
import kibitz

class Heavy(kibitz.Game):
    players = 1

    def setup(self, rng):
        return {"table": [*range(500)], "count": 0}

    def actions(self, state, player):
        return ["add"] * (state["count"] < 2)

    def apply(self, state, player, action, rng):
        return state | {"count": state["count"] + 1}

    def outcome(self, state):
        return None
"""


def test_a_long_table_in_the_state_does_not_hide_what_changes(cli):
    Path("heavy.py").write_text(RULES, "utf-8")
    (stuck,) = kibitz.playtest("heavy.py", games=2, workers=1).findings
    lines = cli("replay", stuck.replay, "--game", "heavy.py").stdout.splitlines()
    states = [line.strip() for line in lines if line.strip().startswith("...")]
    assert [each.replace("'", '"') for each in states] == ['... "count": 1}', '... "count": 2}']

"""Outside solitaire solvers, run through their own command lines, one process a deal.

A deal has a "tableau", and a "stock" or a "hole" where its game does. A card is a rank and a
suit, as in "TH", and every pile is listed bottom card first, the stock too.
"""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil

Deal = Mapping[str, Any]


@dataclass(frozen=True)
class Peer:
    """A solver: where to find it, how to give it a deal, and how to read its answer."""

    name: str
    program: str
    variable: str
    arguments: Callable[[Deal, float, Path], list[str]]  # From a deal, the cap and a scratch file.
    verdicts: Mapping[str, str]  # The pattern in its output that means each verdict.

    @property
    def path(self) -> str | None:
        """The program that the environment variable names, else the one on PATH."""
        return shutil.which(os.environ.get(self.variable) or self.program)

    def solve(self, deal: Deal, seconds: float) -> tuple[str, float]:
        """The verdict within a cap of CPU seconds, and the CPU seconds that the process took."""
        if (path := self.path) is None:
            raise FileNotFoundError(f"Put {self.program} on PATH, or its path in {self.variable}.")
        with tempfile.TemporaryDirectory() as folder:
            arguments = self.arguments(deal, seconds, Path(folder, "deal"))
            output, spent = _run([path, *arguments], seconds)
        if output is None:
            return "unknown", spent
        for verdict, pattern in self.verdicts.items():
            if re.search(pattern, output, re.MULTILINE):
                return verdict, spent
        raise RuntimeError(f"{self.name} gave no verdict:\n{output}")


def _run(command: list[str], seconds: float) -> tuple[str | None, float]:
    """A process's output, None if it was ended at the cap, and its user and system time."""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        assert process.stdout
        clock, output, finished = psutil.Process(process.pid), b"", False
        try:
            while not finished and (left := seconds - sum(clock.cpu_times()[:2])) > 0:
                if select.select([process.stdout], [], [], max(left, 0.005))[0]:
                    chunk = os.read(process.stdout.fileno(), 1 << 16)
                    output += chunk
                    finished = not chunk
        finally:
            if not finished:
                os.kill(process.pid, signal.SIGKILL)  # Popen.kill could reap it, losing its usage.
        usage = os.wait4(process.pid, 0)[2]
    return output.decode() if finished else None, usage.ru_utime + usage.ru_stime


def _lonelybot(deal: Deal, seconds: float, file: Path) -> list[str]:
    """An "exact" seed numbers the swaps that take a sorted deck to the deal."""
    wanted = [card for pile in deal["tableau"] for card in pile] + deal["stock"][::-1]
    deck = [rank + suit for rank in "A23456789TJQK" for suit in "HDCS"]
    seed = 0
    while deck:
        place = wanted.index(deck.pop())
        seed = seed * len(wanted) + place
        wanted[place] = wanted[-1]
        wanted.pop()
    return ["solve", "exact", str(seed), "3"]


def _fc_solve(deal: Deal, seconds: float, file: Path) -> list[str]:
    file.write_text(_rows(deal))
    search = ["--method", "soft-dfs", "-to", "01ABCDE", "-sp", "r:tf"]
    return ["--freecells-num", "2", *search, "-m", "-snx", "-sel", str(file)]


def _black_hole_solver(deal: Deal, seconds: float, file: Path) -> list[str]:
    file.write_text(f"Foundations: {deal['hole']}\n{_rows(deal)}")
    return ["--game", "black_hole", "--rank-reach-prune", "--quiet", str(file)]


def _rows(deal: Deal) -> str:
    return "".join(" ".join(pile) + "\n" for pile in deal["tableau"])


def _solvitaire(preset: str, deal: Deal, seconds: float, file: Path) -> list[str]:
    """Smart is an unsound search for a tenth of the timeout, then a sound one unless that won.

    In Black Hole the two searches are the same, so one is enough.
    """
    layout = dict(deal)
    piles = layout.pop("tableau")
    if preset == "klondike":  # Lower case is face down.
        piles = [[*map(str.lower, pile[:-1]), pile[-1]] for pile in piles]
    text = json.dumps(layout | {"tableau piles": piles})
    file.write_text(re.sub(r'"[Tt](\w)"', r'"10\1"', text))
    streamliners = "none" if preset == "black-hole" else "smart-solvability"
    search = ["--streamliners", streamliners, "--timeout", str(round(seconds * 1000))]
    return ["--type", preset, *search, "--classify", str(file)]


def _solvitaire_for(preset: str) -> Peer:
    verdicts = {
        "solvable": ", solved$",
        "unsolvable": ", unsolvable$",
        "unknown": ", (timed-out|memory-limit-reached)$",
    }
    return Peer(
        "Solvitaire", "solvitaire", "KIBITZ_SOLVITAIRE", partial(_solvitaire, preset), verdicts
    )


LONELYBOT = Peer(
    "lonelybot",
    "lonecli",
    "KIBITZ_LONECLI",
    _lonelybot,
    {"solvable": "^Solvable in", "unsolvable": "^Impossible"},
)
FC_SOLVE = Peer(
    "fc-solve",
    "fc-solve",
    "KIBITZ_FC_SOLVE",
    _fc_solve,
    {
        "solvable": "^This game is solveable",
        "unsolvable": "^I could not solve",
        "unknown": "^Iterations count exceeded",
    },
)
BLACK_HOLE_SOLVER = Peer(
    "black-hole-solver",
    "black-hole-solve",
    "KIBITZ_BLACK_HOLE_SOLVE",
    _black_hole_solver,
    {"solvable": "^Solved!", "unsolvable": "^Unsolved!", "unknown": "^Out of memory!"},
)

PEERS: dict[str, list[Peer]] = {
    "klondike3": [LONELYBOT, _solvitaire_for("klondike")],
    "freecell2": [FC_SOLVE, _solvitaire_for("free-cell-2-cell")],
    "blackhole": [BLACK_HOLE_SOLVER, _solvitaire_for("black-hole")],
}

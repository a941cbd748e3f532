// A boardgame.io game with dice, phases and a secret. The first argument is that package's folder.

import { createRequire } from "node:module";

import { BoardgameIo } from "../../../sdk/js/kibitz/boardgame.js";
import { run } from "../../../sdk/js/kibitz/node.js";

const [folder, option] = process.argv.slice(2);
const internal = createRequire(import.meta.url)(`${folder}/dist/cjs/internal.js`);

const rules = {
  name: "wager",
  setup: () => ({ secret: Math.random(), stakes: [0, 0], points: [0, 0], rounds: 0 }),
  playerView: ({ G: { secret, ...seen } }) => seen,
  phases: {
    staking: {
      start: true,
      next: "racing",
      turn: { activePlayers: { all: "stake", minMoves: 1, maxMoves: 1 } },
      moves: { stake: ({ G, playerID }, coins) => (coins > 2 ? "INVALID_MOVE" : void (G.stakes[playerID] = coins)) },
      endIf: ({ G }) => G.stakes.every(Boolean),
    },
    racing: {
      turn: { minMoves: 1, maxMoves: 1, onEnd: ({ G }) => void G.rounds++ },
      moves: {
        walk: ({ G, playerID }) => void (G.points[playerID] += 1),
        roll: ({ G, playerID, random }) => void (G.points[playerID] += random.D6()),
      },
    },
  },
  endIf: ({ G: { rounds, points } }) =>
    rounds < 2 ? undefined : points[0] === points[1] ? { draw: true } : { winner: points[0] > points[1] ? "0" : "1" },
  ai: {
    enumerate: (G, ctx) =>
      ctx.phase === "staking" ? [1, 2, 3].map((coins) => ({ move: "stake", args: [coins] })) : [{ move: "walk" }, { move: "roll" }],
  },
};

run(new BoardgameIo(rules, internal, { sift: option === "sift" }));

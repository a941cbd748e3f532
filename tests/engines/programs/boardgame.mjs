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

// Each entry notes the arguments that its move is given.
const forms = {
  setup: () => ({ got: null }),
  moves: { note: ({ G }, ...args) => void (G.got = args.map((each) => (each === undefined ? "undefined" : each))) },
  ai: {
    enumerate: (G, ctx, playerID) => [
      { move: "note" },
      { move: "note", args: "ace" },
      { move: "note", args: { row: 1 } },
      { move: "note", args: 0 },
      { move: "note", args: [undefined, 2] },
      { type: "MAKE_MOVE", payload: { type: "note", args: [3, 4], playerID } },
      { type: "MAKE_MOVE", payload: { type: "note", args: 5 } },
      { type: "MAKE_MOVE", payload: { type: "note", args: 6, playerID: "1" } },
      { event: "endTurn", args: { next: "1" } },
      { type: "GAME_EVENT", payload: { type: "setStage", args: "wait", playerID } },
      ...(option === "typo" ? [{ event: "endturn" }] : []),
    ],
  },
};

// Seat 0 wins by calling the die that its own move then rolls.
const dice = {
  seed: "fixed",
  moves: { call: ({ events, random }, face) => events.endGame({ winner: random.D6() === face ? "0" : "1" }) },
  ai: { enumerate: () => [1, 2, 3, 4, 5, 6].map((face) => ({ move: "call", args: [face] })) },
};

const passing = {
  moves: { think: () => {} },
  endIf: ({ ctx }) => (ctx.turn > 2 ? { draw: true } : undefined),
  ai: { enumerate: () => [{ move: "think" }, { event: "endTurn" }, { event: "endTurn", args: [{ next: "0" }] }] },
};

const { PluginPlayer } = createRequire(import.meta.url)(`${folder}/dist/cjs/plugins.js`);
const withHands = (playerView) => ({ ...dice, plugins: [PluginPlayer({ setup: (id) => ({ card: `card${id}` }), playerView })] });

class Open extends BoardgameIo {
  hidden = false;
}

class Redealt extends BoardgameIo {
  redeal(state, player, rng) {
    return { ...state, G: { ...state.G, secret: rng.random() } };
  }
}

const games = { forms, typo: forms, passing, dice, faceUp: withHands(), faceDown: withHands((all, id) => ({ [id]: all[id] })) };
const Adapter = { open: Open, redealt: Redealt }[option] ?? BoardgameIo;
run(new Adapter(games[option] ?? rules, internal, { sift: ["sift", "open", "redealt"].includes(option) }));

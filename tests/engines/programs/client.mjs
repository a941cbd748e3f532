// A running game: it draws numbers, wins a pack's deals, and asks a served bot for its moves.

import { readFileSync } from "node:fs";

import Joust from "../../../sdk/js/joust.mjs";
import { Pack, Rng } from "../../../sdk/js/kibitz/index.js";
import { ServedBot } from "../../../sdk/js/kibitz/node.js";
import { Hops } from "./games.mjs";

const [file, port] = process.argv.slice(2);

const rng = new Rng("-4611686018427387001");
const deck = [1, 2, 3, 4, 5, 6];
rng.shuffle(deck);
const draws = [rng.random(), rng.randint(-3, 3), rng.randrange(2 ** 31 - 5), rng.randrange(2 ** 40)];
draws.push(deck, rng.choices(deck, [1, 0, 2, 0, 0, 0.5], 5), rng.sample(deck, 3));

const pack = new Pack(readFileSync(file, "utf8"));
const wins = pack.deals.map((proved) => {
  const hops = new Hops();
  let state = Pack.start(hops, proved);
  for (const text of proved.moves) {
    state = hops.apply(state, 0, hops.actions(state, 0).find((to) => String(to) === text));
  }
  return hops.outcome(state)[0];
});

const game = new Joust();
const bot = new ServedBot(game, Number(port));
const chance = new Rng(5);
const moves = [];
for (let state = game.setup(chance); moves.length < 6; ) {
  moves.push(await bot.think(state, state.turn % 2));
  state = game.apply(state, state.turn % 2, moves.at(-1), chance);
}
bot.close();
console.log(JSON.stringify({ draws, wins, picked: String(pack.pick(new Rng(1), "hard").id), moves }));

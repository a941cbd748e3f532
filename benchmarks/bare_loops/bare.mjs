// The least that plays Joust at random. It prints how many seconds the games took.

import Joust from "./joust.mjs";
import { Rng } from "./kibitz/index.js";

const game = new Joust();
const rng = new Rng(1);

function playOne() {
  let state = game.setup(rng);
  while (game.outcome(state) === null) {
    let mover = 0;
    let chosen = "";
    for (let seat = 0; seat < game.players; seat++) {
      const actions = game.actions(state, seat);
      if (actions.length > 0) {
        mover = seat;
        chosen = rng.choice(actions);
      }
    }
    state = game.apply(state, mover, chosen, rng);
  }
}

const began = performance.now();
for (let left = Number(process.argv[2]); left > 0; left--) playOne();
console.log((performance.now() - began) / 1000);

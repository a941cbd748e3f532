// The test games, by name. See twins.py.

import Joust from "../../../sdk/js/joust.mjs";
import { Game, WAIT } from "../../../sdk/js/kibitz/index.js";
import { run } from "../../../sdk/js/kibitz/node.js";

class Planted extends Joust {
  bug = "";

  actions(state, player) {
    return this.bug === "both" && state.knights[player].energy >= 14 ? [] : super.actions(state, player);
  }

  apply(state, player, action, rng) {
    if (action === "Gamble" && state.turn === 4) {
      if (this.bug === "both") state.knights[2].health = 0; // the crash
      if (this.bug === "exit") process.exit((console.error("out of lances"), 7));
      if (this.bug === "print") console.log("debug: a gamble");
      if (this.bug === "chance") state.knights[player].health += Math.floor(Math.random() * 1000);
      if (this.bug === "invariant") state.deck.pop();
      while (this.bug === "hang");
    }
    return super.apply(state, player, action, rng);
  }

  check(state) {
    if (state.deck.length !== 14) throw new Error("a card is lost");
  }
}

const THE_ONLY_TABLE = {};

class Uncopyable extends Joust {
  copyable = false;

  setup(rng) {
    return Object.assign(THE_ONLY_TABLE, super.setup(rng));
  }

  copy() {
    throw new Error("Kibitz was told not to call this");
  }
}

class Grouped extends Joust {
  tags(state, player, action) {
    return action === "rest" ? [] : [action.length > 5 ? "card:long" : "card:short"];
  }
}

class Sloppy extends Joust {
  copy(state) {
    return { ...state };
  }
}

class Grasping extends Joust {
  actions(state, player) {
    return super.actions(state, player).map((name) => [name, state.knights[player]]);
  }

  apply(state, player, [name, knight], rng) {
    knight.armor++;
    return super.apply(state, player, name, rng);
  }
}

// A second copy of the module, as a bundler makes.
const bundled = await import("../../../sdk/js/kibitz/game.js?bundled");

class Market extends bundled.Game {
  rounds = 4;
  players = 3;
  hidden = false;

  setup = (rng) => ({ coins: [1, 1, 1], trades: rng.choices(["baker", "smith"], null, 3), round: 0, bidding: true });

  actions(state, player) {
    if (state.round === 2 && state.coins[0] === 1) return [];
    if (state.bidding) return [["bid", 0], ["bid", 1], ...(player === 0 ? [WAIT] : [])];
    if (player === 2 || (player === 1 && state.round % 2)) return [["grab", 1], WAIT];
    return [["take", 2], ["roll", 3]];
  }

  apply(state, player, [kind, size], rng) {
    state.coins[player] += kind === "roll" ? rng.randint(0, size) : size;
    if (!state.bidding) state.round++;
    state.bidding = !state.bidding || player < 2;
    return state;
  }

  outcome({ round, coins }) {
    if (round < this.rounds) return null;
    return coins[0] + coins[2] > 2 * coins[1] ? [1, 0, 1] : [0, 1, 0];
  }

  simultaneous = (state) => state.bidding;
  stalled = () => [0.25, 0.25, 0.25];
  teams = () => [0, 1, 0];
  roles = (state) => state.trades;
  tags = (state, player, [kind]) => [`move:${kind}`];
  events = (before, player, _, after) => (before.coins[player] === after.coins[player] ? [[player, "event:nothing"]] : []);
  metrics = (state) => ({ coins: state.coins[0], trade: state.trades[0] });
  describe = (state, player, action) => action.join(" ");
}

export class Hops extends Game {
  bonus = 0;
  players = 1;
  hidden = false;

  deal = (rng) => Array.from({ length: 9 }, () => rng.randint(1, 4));
  start = (stones) => ({ stones, at: 0 });
  actions = ({ stones, at }) => [-1, 1].map((way) => at + way * (stones[at] + this.bonus)).filter((to) => to >= 0 && to <= 8);
  apply = (state, player, at) => ({ ...state, at });
  outcome = (state) => (state.at === 8 ? [1] : null);
  stalled = () => [0];
  solverDistance = (state) => 8 - state.at;
}

const Named = { Joust, Planted, Uncopyable, Grouped, Sloppy, Grasping, Market, Hops }[process.argv[2]];
if (Named) run(new Named());

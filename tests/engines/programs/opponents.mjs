// Plays the cases of test_opponents.py and test_learned.py, and prints the opponents' moves.

import { readFileSync } from "node:fs";
import Joust from "../../../sdk/js/joust.mjs";
import { Game, Opponent, Rng, WAIT } from "../../../sdk/js/kibitz/index.js";
import { Tick } from "../../../sdk/js/kibitz/tick.js";
import Garden from "./garden.mjs";

const [STEP, ROLL, HIT, SHOW, BANK] = [0, 1, 2, 3, 4];
const CAP = 7;

// The twins of melee.py.
class Bare extends Game {
  applied = 0;
  hidden = false;

  setup(rng) {
    const points = Array(this.players).fill(0);
    return { points, hands: points.map(() => rng.randrange(4)), turn: 0, clock: 0, banked: false };
  }

  simultaneous(state) {
    return this.brawl && state.clock % 7 === 5;
  }

  actions({ points, turn, clock }, player) {
    if (clock >= this.length) return [];
    if (player === turn) {
      const moves = [[STEP, 1], [STEP, 2], [HIT, 1], [SHOW, 0]];
      if (this.die) moves.push([ROLL, this.die]);
      if (this.stake) moves.push([BANK, 0]);
      return clock % 9 === 8 ? moves.slice(0, 1) : [...moves, ...moves.slice(0, points[player] % 2)];
    }
    if (!this.brawl) return [];
    if (points[player] % 3 === 1) return [[HIT, 2], WAIT];
    return [3, 5].includes(clock % 7) ? [[STEP, 1], [HIT, 1]] : [];
  }

  apply(state, player, [kind, size], rng) {
    const { points, hands } = state;
    const after = (player + 1) % this.players;
    if (kind === HIT) points[after] = Math.max(0, points[after] - size - (hands[player] % 2));
    else if (kind === SHOW) {
      points[player] += hands[player];
      hands[player] = (hands[player] + hands[after] + 1) % 4;
    } else points[player] += kind === ROLL ? rng.randrange(size) : size;
    state.banked ||= kind === BANK;
    if (this.stake) points[player] = Math.min(points[player], CAP);
    if (player === state.turn && !(kind === STEP && size === 1)) state.turn = after;
    state.clock++;
    this.applied++;
    return state;
  }

  outcome({ points, banked }) {
    if (banked) return points.map((each) => each / this.stake);
    return Math.max(...points) < this.goal ? null : points.map((each) => +(each >= this.goal));
  }

  stalled({ points, clock }) {
    return clock < this.length || this.length % 2 ? null : points.map((each) => each / this.goal);
  }

  teams({ points }) {
    return points.map((_, seat) => seat % this.sides);
  }
}

class Open extends Bare {
  features({ points, hands }, player) {
    return { points: points[player], hand: hands[player] / 3, "odd one": points[player] % 2 };
  }

  progress(state) {
    return state.clock / (this.length - 3);
  }
}

class Secret extends Open {
  hidden = true;

  redeal(state, player, rng) {
    state.hands = state.hands.map((hand, seat) => (seat === player ? hand : rng.randrange(4)));
    return state;
  }

  describe(state, player, [kind, size]) {
    return `${kind} by ${size}`;
  }
}

// It has no redeal, and `secret` says what it keeps from seat 1.
class Shy extends Game {
  setup = (rng) => ({ clock: 0, card: this.secret === "deal" ? rng.randrange(9) : 0, die: 0 });
  actions = ({ clock }, player) => (clock % 2 === player ? [1, 2] : []);
  outcome = ({ clock }) => (clock < 40 ? null : [1, 0]);
  show = ({ clock, card, die }, player) => `${clock} ${die} ${player === 0 || !this.secret ? card : ""}`;

  apply({ clock, card }, player, action, rng) {
    if (clock === 30 && this.secret !== "choice") return { clock: 31, card: rng.randrange(9), die: action };
    if (clock === 4 && this.secret === "choice") return { clock: 5, card: action, die: 0 };
    return { clock: clock + 1, card, die: action };
  }
}

async function play({ kind, numbers, seed, seats, most, mode }) {
  const game = Object.assign(new { Bare, Open, Secret, Shy, Joust, Garden }[kind](), numbers);
  const cpus = seats.map(
    ({ path, level }, seat) => new Opponent(game, readFileSync(path, "utf8"), { level: level || undefined, rng: new Rng(seed, 2 + seat) }),
  );
  const [chance, tick, moves] = [new Rng(seed), new Tick(game, new Rng(seed, 1)), []];
  let [state, pauses] = [game.setup(chance), 0];
  const frames = setInterval(() => (pauses++, mode === "hurry" && cpus.forEach((cpu) => cpu.hurry()))).unref();
  for (let count; (count = tick.open(state)) > 0 && moves.length < most; ) {
    const picks = [];
    for (const seat of tick.seats.slice(0, count)) {
      const action = mode === "choose" ? cpus[seat].choose(state, seat) : await cpus[seat].think(state, seat, 0);
      const index = tick.offers[seat].findIndex((each) => String(each) === String(action));
      moves.push(`${seat} ${index} ${cpus[seat].strategy ?? ""}`);
      if (action !== WAIT) picks.push([seat, action]);
      if (action !== WAIT && !tick.together) break;
    }
    for (const [seat, action] of picks) state = game.apply(state, seat, action, chance);
  }
  clearInterval(frames);
  return { moves, pauses, applied: game.applied ?? null, blind: cpus.map((cpu) => cpu.blindMoves) };
}

for (const each of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  console.log(JSON.stringify(await play(each).catch((error) => ({ refused: error.message }))));
}

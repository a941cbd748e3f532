// Keeps an opponent from reading a game's secrets.
//
// A search plays on from the state that it is given. Unless `redeal` first replaces what its seat
// cannot see, it knows every hidden card. So a game with no `redeal` must show no sign of a secret.

import { WAIT, defines } from "./game.js";
import { Rng } from "./rng.js";
import { hasDrawn } from "./sampling.js";
import { Tick, randomSeats } from "./tick.js";
import { toText } from "./values.js";

/** @import { Game } from "./game.js" */

const GAMES = 4;
const TICKS = 200;
const DRAWS = 6;
const CHOICES = 4;

/** The first few chances to compare views are all taken, and then one in so many. */
const FIRST_LOOKS = 16;
const LOOK_EVERY = 5;

/**
 * Why a search may see secrets in this game, or null if it can see none.
 * @param {Game<any, any>} game
 */
export function signOfSecrets(game) {
  if (game.hidden === false || defines(game, "redeal")) return null;
  if (game.hidden) return "hidden is true";
  if (defines(game, "start")) return "it starts from a deal";
  if (!game.copyable) return null; // a new game might wipe out the one that is being played
  const rng = new Rng();
  game.setup(rng);
  if (hasDrawn(rng, new Rng().words())) return "it starts with a random deal";
  try {
    return defines(game, "show") ? signInPlay(game) : null;
  } catch {
    return null; // a playtest is the place to find errors in the rules
  }
}

/**
 * Play a few random games, and look for a draw or a choice that `show` hides from a seat.
 * @param {Game<any, any>} game
 */
function signInPlay(game) {
  const rng = new Rng();
  const [tick, seats] = [new Tick(game, rng), [...Array(game.players).keys()]];
  const pick = randomSeats(seats.map(() => rng));
  /** @param {number} count */
  const isDue = (count) => count < FIRST_LOOKS || count % LOOK_EVERY === 0;
  for (let games = 0, ticks = 0, draws = 0; games < GAMES && ticks < TICKS; games++) {
    let state = game.setup(rng);
    for (let count; ticks < TICKS && (count = tick.open(state)) > 0; ticks++) {
      const [acting, seed, before] = [tick.poll(count, pick), rng.randrange(1 << 30), state];
      const which = rng.randrange(acting);
      const mover = tick.seats[which];
      /** @param {Rng} chance @param {any} choice The mover's action. */
      const after = (chance, choice = tick.picks[which]) => {
        let twin = game.copy(before);
        for (let at = 0; at < acting; at++) twin = game.apply(twin, tick.seats[at], at === which ? choice : tick.picks[at], chance);
        return twin;
      };
      const chance = new Rng(seed);
      state = after(chance);
      if (hasDrawn(chance, new Rng(seed).words()) && isDue(draws++)) {
        const twins = Array.from({ length: DRAWS }, (_, draw) => after(new Rng(seed + draw)));
        if (seats.some((seat) => looksAlike(game, twins, seat))) return "show() hides a random draw";
      }
      const options = tick.offers[mover].filter((action) => action !== WAIT);
      if (game.players > 1 && options.length > 1 && isDue(ticks)) {
        const twins = rng.sample(options, Math.min(options.length, CHOICES)).map((choice) => after(new Rng(seed), choice));
        if (seats.some((seat) => seat !== mover && looksAlike(game, twins, seat))) return "show() hides a seat's choice";
      }
    }
  }
  return null;
}

/**
 * Whether two different ones of these unfinished states look the same to the seat.
 * @param {Game<any, any>} game @param {any[]} states @param {number} seat
 */
function looksAlike(game, states, seat) {
  const seen = new Map();
  return states.filter((state) => !game.outcome(state)).some((state) => {
    const view = toText([game.show(state, seat), [...game.actions(state, seat)]]);
    if (!seen.has(view)) seen.set(view, state);
    return seen.get(view) !== state && toText(game.snapshot(seen.get(view))) !== toText(game.snapshot(state));
  });
}

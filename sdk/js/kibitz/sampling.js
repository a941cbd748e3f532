// Trying an action whose result rests on chance, or on the choices of other seats.

import { WAIT } from "./game.js";
import { Rng, mix } from "./rng.js";

/** @import { Tick } from "./tick.js" */

/**
 * Apply the mover's action, with random ones for all who choose `together` with it.
 * @template State, Action
 * @param {Tick<State, Action>} tick @param {State} state @param {number} mover
 * @param {Action | null} action @param {boolean} together @param {Rng} chance
 */
export function playAction(tick, state, mover, action, together, chance) {
  const { game } = tick;
  if (!together) return action === WAIT ? state : game.apply(state, mover, action, chance);
  const acting = tick.poll(tick.open(state), (seat, options) =>
    seat === mover ? action : options.length > 1 ? chance.choice(options) : options[0],
  );
  for (let index = 0; index < acting; index++) state = game.apply(state, tick.seats[index], tick.picks[index], chance);
  return state;
}

/**
 * All actions meet the same samples, whose first draws are spread evenly: twelve samples of a die
 * show each face twice. For that, the generator's output function is run backwards.
 * @param {number} seed @param {number} sample @param {number} samples
 */
export function loadedDice(seed, sample, samples) {
  const a = mix(mix(seed) + sample);
  const first = Math.imul(Math.floor((sample * 2 ** 32 + (mix(seed) >>> 0)) / samples), 0x38e38e39);
  return Rng.fromWords([a, Math.imul(-((first >>> 7) | (first << 25)), 0x33333333), mix(a), mix(mix(a))]);
}

/** @param {Rng} rng @param {number[]} before */
export function hasDrawn(rng, before) {
  const now = rng.words();
  return now[0] !== before[0] || now[1] !== before[1];
}

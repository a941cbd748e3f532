// Who acts next. It draws from its streams exactly as Kibitz's own loop does.

import { WAIT } from "./game.js";

/** @import { Game } from "./game.js" */
/** @import { Rng } from "./rng.js" */

export const OVER = -1;
export const STUCK = 0;

/**
 * One round of asking the seats.
 * @template State, Action
 */
export class Tick {
  /**
   * Each seat's actions.
   * @type {(readonly (Action | null)[])[]}
   */
  offers = [];

  /**
   * The seats to ask, in order. After `poll`, those that act.
   * @type {number[]}
   */
  seats = [];

  /**
   * After `poll`, their actions.
   * @type {Action[]}
   */
  picks = [];

  /** Whether they choose simultaneously. It has a meaning only when several are asked. */
  together = false;

  /** @param {Game<State, Action>} game @param {Rng} order The stream SEAT_ORDER. */
  constructor(game, order) {
    this.game = game;
    this.order = order;
  }

  /**
   * List every seat's actions. Returns how many seats to ask, or OVER, or STUCK.
   * @param {State} state
   */
  open(state) {
    const { game, offers, seats } = this;
    if (game.outcome(state) != null) return OVER;
    let count = 0;
    let bound = 0;
    for (let seat = 0; seat < game.players; seat++) {
      const options = (offers[seat] = game.actions(state, seat));
      if (options.length > 0) {
        seats[count++] = seat;
        if (!options.includes(WAIT)) bound++;
      }
    }
    if (bound === 0) return STUCK;
    if (count === 1) return 1;
    this.together = game.simultaneous(state);
    return this.together ? count : this.#orderSeats(count, bound);
  }

  /**
   * Ask the seats in order. Returns how many act: one, unless they choose together.
   * @param {number} count
   * @param {(seat: number, options: readonly (Action | null)[]) => Action | null} pick
   */
  poll(count, pick) {
    let acting = 0;
    for (let index = 0; index < count; index++) {
      const seat = this.seats[index];
      const action = pick(seat, this.offers[seat]);
      if (action !== WAIT) {
        this.seats[acting] = seat;
        this.picks[acting++] = action;
        if (!this.together) break;
      }
    }
    return acting;
  }

  /**
   * Seats that may wait come first, shuffled, and then one of those that must act.
   * @param {number} count @param {number} bound
   */
  #orderSeats(count, bound) {
    const { offers, seats, order } = this;
    let wanted = bound > 1 ? order.randrange(bound) : 0;
    let free = 0;
    let last = 0;
    for (let index = 0; index < count; index++) {
      const seat = seats[index];
      if (!offers[seat].includes(WAIT)) {
        if (wanted-- === 0) last = seat;
      } else if (offers[seat].length > 1) {
        const place = free > 0 ? order.randrange(free + 1) : 0;
        seats[free++] = seats[place];
        seats[place] = seat;
      }
    }
    seats[free] = last;
    return free + 1;
  }
}

/**
 * A `pick` for which every seat chooses at random, each from its own stream.
 * @param {readonly Rng[]} streams
 * @returns {<T>(seat: number, options: readonly T[]) => T}
 */
export function randomSeats(streams) {
  return (seat, options) => options[options.length > 1 ? streams[seat].randrange(options.length) : 0];
}

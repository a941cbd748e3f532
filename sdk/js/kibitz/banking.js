// When to end a game for a score, and when to play on.
//
// Features rank unfinished positions, but they cannot say whether one is worth more than a score of
// 0.4. So when such an ending is on offer, the bot plays on in its head and compares real scores.

import { Rng, SEAT_ORDER } from "./rng.js";
import { hasDrawn, loadedDice, playAction } from "./sampling.js";
import { OVER, Tick } from "./tick.js";

/** @import { Budget, Judge, Work } from "./thinking.js" */

/** Scores that are this close are equal. */
export const SLACK = 1e-9;

/** An ending that scores this much needs no comparing. */
export const NEARLY_WON = 0.999;

const WALKS = 12;

/** How long walks play on before they bank, in ticks a seat. */
const ROUNDS = [0, 2, 8, 32, 128, 512];

/** Longer walks are tried only while the features keep rising. */
const USUAL_ROUNDS = 32;

/** How many random ticks a walk then has to find an ending. */
const WAY_OUT = 64;

const PATIENCE = 50;
const GIVE_UP_AFTER = 1000;
const LONGEST_WALK = 2000;

/**
 * Plays on from a position, with every seat choosing greedily by its features.
 * @template State, Action
 */
export class Walker {
  /**
   * The first action of the walk that scored most, if any beat the ending.
   * @type {(Action | null)[]}
   */
  favourite = [];

  #judge;
  #root;
  #player;
  #seed;
  /** @type {Tick<State, Action>} */
  #tick;
  /** Whether the last walk drew chance. */
  #drew = false;
  /** How things looked when it began to leave. */
  #outlook = 0;
  /** @type {Action | null} */
  #opening = null;

  /** @param {Judge<State>} judge @param {State} root @param {number} player @param {number} seed */
  constructor(judge, root, player, seed) {
    this.#judge = judge;
    this.#root = root;
    this.#player = player;
    this.#seed = seed;
    this.#tick = new Tick(judge.game, new Rng());
  }

  /**
   * For how many rounds playing on beats `score`, with one of the `onward` actions first.
   * @param {readonly (Action | null)[]} onward @param {number} score @param {Budget} budget
   * @returns {Work<number | null>} -1 if it never does, and null if time ran out.
   */
  *payingRounds(onward, score, budget) {
    let [lastOutlook, highest] = [0, score];
    for (const rounds of ROUNDS) {
      let [total, outlook, walks] = [0, 0, 0];
      do {
        const result = (yield* this.walk(onward, rounds * this.#judge.game.players, WAY_OUT, walks++, budget)) ?? score;
        if (budget.isOutOfTime()) return null;
        if (result > highest) [highest, this.favourite] = [result, [this.#opening]];
        total += result;
        outlook += this.#outlook;
      } while (walks < WALKS && this.#drew);
      if (total / walks > score + SLACK) return rounds;
      if (rounds >= USUAL_ROUNDS && outlook / walks <= lastOutlook) break;
      lastOutlook = outlook / walks;
    }
    return -1;
  }

  /**
   * Take one of the `first` actions, and play on for so many ticks. Then look for an ending at
   * random, for `wayOut` more.
   * @param {readonly (Action | null)[]} first @param {number} ticks @param {number} wayOut
   * @param {number} sample @param {Budget | null} budget
   * @returns {Work<number | null>} The score, or null if the game did not end.
   */
  *walk(first, ticks, wayOut, sample, budget) {
    const [judge, tick, player, { game }] = [this.#judge, this.#tick, this.#player, this.#judge];
    const chance = loadedDice(this.#seed, sample, WALKS);
    tick.order.reseed(this.#seed + sample, 0, SEAT_ORDER);
    const [dice, lots] = [chance.words(), tick.order.words()];
    let state = game.redeal(game.copy(this.#root), player, tick.order);
    judge.sides = game.teams(state);
    let asked = tick.open(state);
    this.#outlook = 0;
    for (let step = 0; step <= ticks + wayOut && asked > 0 && !budget?.isOutOfTime(); step++) {
      const [together, seats] = [asked > 1 && tick.together, tick.seats.slice(0, asked)];
      const seat = step === 0 || (together && seats.includes(player)) ? player : seats[asked - 1];
      const action = this.#choose(state, seat, step ? tick.offers[seat] : first, together, step > ticks);
      if (step === 0) this.#opening = action;
      state = playAction(tick, state, seat, action, together, chance);
      asked = tick.open(state);
      if (step === ticks && asked > 0) this.#outlook = judge.prospect(judge.worths(state), player);
      yield;
    }
    this.#drew = sample > 0 || hasDrawn(chance, dice) || hasDrawn(tick.order, lots);
    const scores = asked > 0 ? null : asked === OVER ? game.outcome(state) : game.stalled(state);
    return scores ? judge.result(scores, player) : null;
  }

  /**
   * Whether this is just what the position is judged to be worth now.
   * @param {number} value
   */
  standsStill(value) {
    return Math.abs(value - this.#judge.prospect(this.#judge.worths(this.#root), this.#player)) < SLACK;
  }

  /**
   * A win, or else the best position, or if the seat is `leaving` the best ending.
   * @param {State} state @param {number} seat @param {readonly (Action | null)[]} options
   * @param {boolean} together @param {boolean} leaving
   */
  #choose(state, seat, options, together, leaving) {
    if (options.length === 1) return options[0];
    const [judge, tick, { game, sides }] = [this.#judge, this.#tick, this.#judge];
    const banks = leaving && sides[seat] === sides[this.#player];
    const ranks = options.map((action) => {
      const after = playAction(tick, game.copy(state), seat, action, together, tick.order);
      const scores = game.outcome(after);
      if (!scores) return leaving ? 0.5 : judge.prospect(judge.worths(after), seat);
      const score = judge.result(scores, seat);
      return score === 1 || (banks && score > 0) ? score + 1 : score - 1;
    });
    const top = Math.max(...ranks);
    const best = options.filter((_, index) => ranks[index] === top);
    return best.length > 1 ? tick.order.choice(best) : best[0];
  }
}

/** What one bot remembers from one decision to the next. */
export class Banker {
  /** Following the features leads to no score. Only a side with no rivals gets stuck. */
  stuck = false;

  /** @type {Set<number>} */
  #values = new Set();
  #record = -1;
  /** How many decisions in a row have brought nothing new. */
  #stale = 0;
  #patience = PATIENCE;
  /** For so many more decisions, playing on is known to pay. */
  #grace = 0;

  /** The least ending that is worth a thought. In the end, a stuck bot even resigns. */
  get leastScore() {
    return this.stuck && this.isWeary ? 0 : SLACK;
  }

  /** Whether it should take the next ending on offer. */
  get isWeary() {
    return this.#stale >= GIVE_UP_AFTER;
  }

  /** Whether it is time to `review`. */
  get mayBeStuck() {
    return this.#stale >= this.#patience && !this.stuck;
  }

  /**
   * Whether playing on beats `score`, or null if there was no time to tell.
   * @template Action
   * @param {Walker<any, Action>} walker @param {readonly (Action | null)[]} onward
   * @param {number} score @param {Budget} budget @returns {Work<boolean | null>}
   */
  *pays(walker, onward, score, budget) {
    if (this.#grace > 0) {
      this.#grace--;
      return true;
    }
    const rounds = yield* walker.payingRounds(onward, score, budget);
    this.#grace = Math.max(rounds ?? 0, 0) >> 2;
    return rounds === null ? null : rounds >= 0;
  }

  /**
   * Take the value of a decision's best action.
   * @param {number} value
   */
  note(value) {
    if (value > this.#record || !(this.stuck || this.#values.has(value))) [this.#stale, this.stuck] = [0, false];
    else this.#stale++;
    this.#record = Math.max(this.#record, value);
    this.#values.add(value);
  }

  /**
   * Find out whether it is going round in circles, or only playing a long game.
   * @template Action
   * @param {Walker<any, Action>} walker @param {readonly (Action | null)[]} actions @returns {Work<void>}
   */
  *review(walker, actions) {
    this.stuck = !(yield* walker.walk(actions, LONGEST_WALK, 0, 0, null));
    if (!this.stuck) this.#patience *= 2;
  }
}

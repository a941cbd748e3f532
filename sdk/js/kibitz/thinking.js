// What the searches share: a budget, and a judge of positions.

import { toText } from "./values.js";

/** @import { Game } from "./game.js" */
/** @import { Personality } from "./personality.js" */

/**
 * An action, with what a search found it to be worth. It is null for WAIT.
 * @template Action
 * @typedef {{ action: Action | null, value: number }} Candidate
 */

/**
 * All that one decision is about. Its state is the bot's own copy, with the secrets redealt.
 * @template State, Action
 * @typedef {object} Problem
 * @property {Judge<State>} judge
 * @property {State} state
 * @property {number} player
 * @property {(Action | null)[]} actions
 * @property {Budget} budget
 * @property {number} seed
 */

/**
 * Work that yields whenever it may be paused.
 * @template T
 * @typedef {Generator<void, T, void>} Work
 */

/** How far from even a judgement can be. */
export const FIRMEST = 0.499;

const HUGE = 1e15;
const LEAST_SHARE = 1e-3;

/** A score closer than this to 1 is 1. */
const ROUNDING = 1e-6;

/** When a search must stop. Below a skill of 1, it has less of each budget. */
export class Budget {
  nodes = Infinity;
  deadline = Infinity;

  /** @param {number} skill */
  constructor(skill) {
    this.skill = skill;
  }

  /**
   * Set the limits at full skill. A limit of 0 is none.
   * @param {number} nodes @param {number} seconds
   */
  limit(nodes, seconds) {
    const share = LEAST_SHARE ** (1 - this.skill);
    // The slack is for runtimes that disagree on a power's last bit.
    if (nodes) this.nodes = Math.ceil(nodes * share - 1e-6);
    const allowed = seconds ? Math.max(seconds * share, Math.min(seconds, 0.02)) : Infinity;
    this.deadline = Math.min(this.deadline, performance.now() + 1000 * allowed);
  }

  isOutOfTime() {
    return this.deadline < Infinity && performance.now() >= this.deadline;
  }
}

/**
 * Turns the seats' weighted features into an expected score.
 * @template State
 */
export class Judge {
  /**
   * @param {Game<State, any>} game @param {State} state Where the decision is made.
   * @param {Personality} personality @param {string | null} strategy
   */
  constructor(game, state, personality, strategy) {
    this.game = game;
    this.personality = personality;
    this.weights = personality.weightsAt(strategy, game.progress(state));
    /** Each seat's side. A redeal may change them. */
    this.sides = game.teams(state);
  }

  /**
   * Each seat's features, times their weights.
   * @param {State} state
   */
  worths(state) {
    const other = this.personality.weights ? 0 : 1;
    return this.sides.map((_, seat) => {
      const features = this.game.features(state, seat);
      let total = 0;
      for (const name in features) total += (this.weights.get(name) ?? other) * features[name];
      return total;
    });
  }

  /**
   * The mean worth of the seat's side, less `rivalry` times that of the other seats.
   * @param {readonly number[]} worths @param {number} seat
   */
  lead(worths, seat) {
    const { rivalry } = this.personality;
    let [others, count] = [0, 0];
    for (let other = 0; other < worths.length; other++) {
      if (this.sides[other] !== this.sides[seat]) [others, count] = [others + worths[other], count + 1];
    }
    return this.sideMean(worths, seat) - (count && rivalry ? (rivalry * others) / count : 0);
  }

  /**
   * The lead as a score. It never quite reaches 0 or 1, which are kept for real endings.
   * @param {readonly number[]} worths @param {number} seat
   */
  prospect(worths, seat) {
    const lead = Math.min(Math.max(this.lead(worths, seat) || 0, -HUGE), HUGE);
    return 0.5 + (FIRMEST * lead) / (Math.abs(lead) + this.personality.scale);
  }

  /**
   * The lead that gives this prospect. An ending counts as a very large one.
   * @param {number} prospect
   */
  leadOf(prospect) {
    const tilt = Math.max(-0.9999, Math.min(0.9999, (prospect - 0.5) / FIRMEST));
    return (this.personality.scale * tilt) / (1 - Math.abs(tilt));
  }

  /** Whether all seats are on one side, as in a solo or co-operative game. */
  isAlone() {
    return new Set(this.sides).size === 1;
  }

  /**
   * The mean score of the seat's side in a game that has ended.
   * @param {readonly number[]} scores @param {number} seat
   */
  result(scores, seat) {
    return this.sideMean(scores.map((score) => (score > 1 - ROUNDING ? 1 : Math.max(score, 0))), seat);
  }

  /**
   * The mean of the scores or worths of the seat's side.
   * @param {readonly number[]} values @param {number} seat
   */
  sideMean(values, seat) {
    return meanOf(values.filter((_, other) => this.sides[other] === this.sides[seat]));
  }
}

/** @param {readonly number[]} values */
export function meanOf(values) {
  return values.reduce((total, value) => total + value, 0) / values.length;
}

/**
 * A value that is === for equal actions.
 * @param {unknown} action
 */
export function identityOf(action) {
  return typeof action === "object" && action !== null ? toText(action) : action;
}

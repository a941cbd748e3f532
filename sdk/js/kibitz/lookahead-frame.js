// One position on the line that a look-ahead is searching.

import { FIRMEST } from "./thinking.js";

/** @import { Candidate } from "./thinking.js" */

const SOLID = 255;
const DOUBT = 0.9999;

/** What the table knows of a position. */
export class Entry {
  seat = -1;
  hint = 0;
  depth = 0;
  value = 0;
  atLeast = false;
  atMost = false;
}

/** @template State, Action */
export class Frame {
  seat = 0;
  raising = true;
  together = false;
  /** The set of seats that have let this tick go by. */
  waited = 0;
  /** How many times chance was sampled on the way here. */
  luck = 0;
  /**
   * What to try, each with its index among the rules' actions. It is empty if `best` is settled.
   * @type {(Candidate<Action> & { origin: number })[]}
   */
  options = [];
  index = 0;
  best = 0;
  bestAt = 0;
  /** No deeper search could change its value: that rests on real endings alone. */
  solid = true;
  /** Who moves here was not drawn by lot. */
  certain = true;
  /** @type {Entry | undefined} */
  entry = undefined;
  /** The origin of the option that was best last time. */
  hint = -1;
  /** @type {number[]} At the root, each option's worst sample. */
  worst = [];
  /** @type {boolean[]} At the root, whether each option has ended the game in every sample. */
  ends = [];
  /** With `sample` and `total`: for the action in hand, if it draws chance. */
  samples = 0;
  sample = 0;
  total = 0;

  /** @param {State} state @param {number} ply @param {number} depth */
  constructor(state, ply, depth, alpha = 0, beta = 1) {
    this.state = state;
    this.ply = ply;
    this.depth = depth;
    this.alpha = this.floor = alpha;
    this.beta = this.ceiling = beta;
  }

  /** @param {readonly (Action | null)[]} actions */
  begin(actions) {
    this.options = actions.map((action, origin) => ({ action, origin, value: 0 }));
    this.best = this.raising ? -1 : 2;
    if (this.ply === 0) [this.worst, this.ends] = [actions.map(() => 1), actions.map(() => true)];
  }

  /** Take what the table knows. Returns whether that settles the value. */
  recall() {
    if (this.entry?.seat !== this.seat) return false; // a key need not say who is to move
    const { hint, depth, value, atLeast, atMost } = this.entry;
    this.hint = hint;
    const settles = (atLeast && (atMost || value >= this.beta)) || (atMost && value <= this.alpha);
    if (!settles || depth < this.depth) return false;
    this.best = value;
    this.solid = depth === SOLID;
    return true;
  }

  /** Put the finished frame's value in the table. */
  remember() {
    const { entry, best } = this;
    if (!entry) return;
    entry.seat = this.seat;
    entry.hint = this.options[this.bestAt].origin;
    entry.depth = this.solid ? SOLID : this.depth;
    entry.value = best;
    entry.atLeast = best > this.floor || best === 0;
    entry.atMost = best < this.ceiling || best === 1;
  }

  /**
   * Take the value of the action or sample in hand. Returns whether that cuts the search short.
   * @param {number} value @param {boolean} solid
   */
  backUp(value, solid) {
    if (this.ply === 0) this.worst[this.index] = Math.min(this.worst[this.index], value);
    if (this.samples) {
      this.total += value;
      if (++this.sample < this.samples) return false;
      [value, solid] = [this.total / this.samples, false];
      // However the samples fell, it is not as sure as an ending.
      if (Math.abs(value - 0.5) > FIRMEST) value = 0.5 + (value - 0.5) * DOUBT;
      this.total = this.samples = this.sample = 0;
    }
    this.options[this.index++].value = value;
    if (this.alpha < this.beta) this.solid &&= solid;
    if (this.raising ? value <= this.best : value >= this.best) return false;
    [this.best, this.bestAt] = [value, this.index - 1];
    if (this.raising) this.alpha = Math.max(this.alpha, value);
    else this.beta = Math.min(this.beta, value);
    if (this.alpha < this.beta) return false;
    this.solid = solid && this.certain; // the actions before this one no longer matter
    return true;
  }
}

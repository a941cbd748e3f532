// The searches greedy, beam and alphabeta. They take Python's steps in Python's order.
//
// Every value is the searcher's expected score, which its own side raises and all others lower.

import { NEARLY_WON } from "./banking.js";
import { WAIT, defines } from "./game.js";
import { Entry, Frame } from "./lookahead-frame.js";
import { Rng } from "./rng.js";
import { hasDrawn, loadedDice, playAction } from "./sampling.js";
import { identityOf, meanOf } from "./thinking.js";
import { STUCK, Tick } from "./tick.js";

/** @import { Candidate, Problem, Work } from "./thinking.js" */

const DEFAULT_NODES = 10_000;
const MOST_DEPTH = 100;
const MOST_ENTRIES = 1 << 18;

/** A beam looks at every first action to this depth, since a set-up gains nothing by itself. */
const WHOLE_DEPTH = 2;

/** A stuck bot wanders: it picks any action that it does not see to lose within this depth. */
const WANDERING_DEPTH = 2;

// Nearer the horizon than these, the table and the ranking of actions cost more than they save.
const TABLE_DEPTH = 2;
const RANKING_DEPTH = 3;

/**
 * One decision's search.
 * @template State, Action
 */
export class Lookahead {
  /** It stopped at a choice between an ending, which is its first candidate, and playing on. */
  mayBank = false;

  #game;
  #state;
  #ceiling;
  #judge;
  #player;
  #options;
  #worlds;
  #everyValue;
  #tick;
  #chance = new Rng();
  #seed;
  #nodes = 0;
  /** How often a deeper search might have seen more. */
  #horizons = 0;
  /** @type {Map<string, Entry>} */
  #table = new Map();
  /** @type {unknown[]} For each ply, the action that last cut a search short. */
  #killers = [];

  /**
   * @param {Problem<State, Action>} problem @param {boolean} stuck
   * @param {number} ceiling The most that an unfinished position can be worth.
   */
  constructor({ judge, state, player, budget, seed }, stuck, ceiling = 1) {
    const { skill } = budget;
    const { game, personality } = judge;
    let { nodes, depth, seconds, width = 0, redeals } = personality.options;
    if (personality.search === "greedy") depth = 1;
    if (!(nodes || depth || seconds)) [nodes, depth] = [DEFAULT_NODES, width ? 3 : 0];
    if (!(nodes || seconds)) depth = 1 + Math.floor(skill * (depth - 1) + 0.5);
    if (stuck) depth = Math.min(depth || WANDERING_DEPTH, WANDERING_DEPTH);
    budget.limit(nodes, seconds);
    this.budget = budget;
    this.#state = state;
    this.#seed = seed;
    this.#ceiling = ceiling;
    this.#game = game;
    this.#judge = judge;
    this.#player = player;
    this.#options = personality.options;
    this.depth = Math.min(depth || MOST_DEPTH, MOST_DEPTH);
    this.#worlds = defines(game, "redeal") ? redeals : 1;
    this.#everyValue = skill < 1 || stuck || this.#worlds > 1 || width > 0;
    this.#tick = new Tick(game, new Rng());
  }

  /**
   * Search one action deeper each time, until the budget is spent or the answer is sure.
   * @param {readonly (Action | null)[]} actions
   * @param {number} leastBank If one action ends the game with this score and another plays on, it stops there.
   * @returns {Work<Candidate<Action>[]>} The best first.
   */
  *run(actions, leastBank = Infinity) {
    const [state, seed] = [this.#state, this.#seed];
    const { width, enough } = this.#options;
    const lead = enough ? this.#judge.lead(this.#judge.worths(state), this.#player) : 0;
    let standing = new Rng(seed).sample(actions, actions.length).map((action) => ({ action, value: this.#ceiling * 0.5 }));
    let result = standing.slice(0, 1);
    for (let depth = 1; depth <= this.depth; depth++) {
      const tried = standing.slice(0, depth > WHOLE_DEPTH ? width : undefined).map((each) => each.action);
      const { roots, whole } = yield* this.#iterate(state, tried, depth);
      const searched = roots[0].options.slice(0, roots[0].index);
      const values = searched.map((_, at) => meanOf(roots.map((root) => root.options[at].value)));
      const choice = depth === 1 && whole ? choiceToBank(tried, values, roots, leastBank) : null;
      this.mayBank = choice !== null;
      if (choice) return choice;
      let refuted = false;
      // Cut short, it still holds if the last best came first, and others had only to beat it.
      if (values.length > 0 && (whole || depth === 1 || !this.#everyValue)) {
        const fresh = values.map((value, at) => ({ action: tried[at], value })).sort((a, b) => b.value - a.value);
        const best = fresh[0].value;
        // An action that is seen to lose falls behind even those not searched as deep.
        standing = [...fresh, ...standing.slice(fresh.length)].sort((a, b) => +!a.value - +!b.value);
        refuted = best === 0 && standing[0].value > 0;
        result = refuted ? standing : fresh;
        const worst = Math.min(...roots.map((root) => root.worst[values.indexOf(best)]));
        const sure = depth === 1 && enough > 0 && this.#judge.leadOf(worst) - lead >= enough - 1e-9;
        const solid = whole && tried.length === actions.length && roots.every((root) => root.solid);
        if (sure || solid || best === 1) break;
      }
      if (!whole || !(this.#horizons || refuted)) break;
    }
    return result;
  }

  /**
   * A searched root for each redeal of the secrets, and whether all were finished.
   * @param {State} state @param {(Action | null)[]} actions @param {number} depth
   */
  *#iterate(state, actions, depth) {
    const [game, tick] = [this.#game, this.#tick];
    const roots = [];
    let whole = true;
    this.#horizons = 0;
    for (let world = 0; world < this.#worlds && whole; world++) {
      this.#chance.reseed(this.#seed, 0, world);
      tick.order.reseed(this.#seed, 0, world);
      /** @type {Frame<State, Action>} */
      const root = new Frame(game.redeal(game.copy(state), this.#player, this.#chance), 0, depth);
      this.#judge.sides = game.teams(root.state);
      root.seat = this.#player;
      root.together = tick.open(root.state) > 1 && tick.together;
      root.begin(actions);
      // The first look at each action is always finished, unless time runs out.
      whole = yield* this.#search(root, depth === 1 && world === 0 ? Infinity : this.budget.nodes);
      if (whole || world === 0) roots.push(root);
    }
    return { roots, whole };
  }

  /**
   * @param {Frame<State, Action>} frame @param {number} mostNodes
   * @returns {Work<boolean>} Whether it was finished.
   */
  *#search(frame, mostNodes) {
    while (this.#nodes < mostNodes && !this.budget.isOutOfTime()) {
      const isOpen = frame.alpha < frame.beta || (frame.ply === 0 && this.#everyValue);
      if (frame.index === frame.options.length || !isOpen) return true;
      const child = this.#descend(frame);
      if (child.options.length > 0) {
        if (!(yield* this.#search(child, mostNodes))) return false;
        child.remember();
      }
      if (frame.backUp(child.best, child.solid)) {
        this.#killers[frame.ply] = identityOf(frame.options[frame.bestAt].action);
      }
      yield;
    }
    return false;
  }

  /**
   * The position after the frame's next action or sample.
   * @param {Frame<State, Action>} frame
   */
  #descend(frame) {
    const { action } = frame.options[frame.index];
    const before = this.#chance.words();
    let after = frame.samples ? frame.state : this.#step(frame, action);
    if (!frame.samples && hasDrawn(this.#chance, before)) {
      const { samples } = this.#options;
      frame.samples = Math.max(Math.min(2, samples), samples >> Math.min(frame.luck, 8));
    }
    if (frame.samples) {
      this.#chance = loadedDice(this.#seed + frame.luck, frame.sample, frame.samples);
      after = this.#step(frame, action);
    }
    this.#nodes++;
    const wide = frame.samples > 0 || (frame.ply === 0 && this.#everyValue);
    /** @type {Frame<State, Action>} */
    const child = new Frame(after, frame.ply + 1, frame.depth - 1, wide ? 0 : frame.alpha, wide ? 1 : frame.beta);
    const scores = this.#game.outcome(after);
    if (!scores && frame.ply === 0) frame.ends[frame.index] = false;
    if (scores || child.depth === 0) {
      child.best = this.#valueOf(after, scores);
      child.solid = Boolean(scores);
      if (!scores) this.#horizons++;
    } else {
      child.waited = action === WAIT && !frame.together ? frame.waited | (1 << frame.seat) : 0;
      child.luck = frame.luck + (frame.samples ? 1 : 0);
      this.#open(child);
    }
    return child;
  }

  /**
   * A copy of the frame's state after this action, and random ones for all who choose along with it.
   * @param {Frame<State, Action>} frame @param {Action | null} action
   */
  #step(frame, action) {
    return playAction(this.#tick, this.#game.copy(frame.state), frame.seat, action, frame.together, this.#chance);
  }

  /** @param {State} state @param {readonly number[] | null} scores */
  #valueOf(state, scores) {
    const judge = this.#judge;
    return scores ? judge.result(scores, this.#player) : this.#ceiling * judge.prospect(judge.worths(state), this.#player);
  }

  /**
   * List the frame's options, unless the table or the lack of any action settles it.
   * @param {Frame<State, Action>} frame
   */
  #open(frame) {
    const { sides } = this.#judge;
    const tick = this.#tick;
    const before = tick.order.words();
    const asked = tick.open(frame.state);
    if (asked <= STUCK) {
      const scores = this.#game.stalled(frame.state);
      frame.best = scores ? this.#judge.result(scores, this.#player) : this.#ceiling * 0.5;
      return;
    }
    frame.solid = frame.certain = !hasDrawn(tick.order, before);
    frame.together = asked > 1 && tick.together;
    const seats = tick.seats.slice(0, asked);
    const next = seats.find((seat) => (frame.together ? seat === this.#player : !((frame.waited >> seat) & 1)));
    frame.seat = next ?? seats[asked - 1];
    frame.raising = sides[frame.seat] === sides[this.#player];
    if (frame.depth >= TABLE_DEPTH && !frame.waited) {
      const key = this.#game.key(frame.state);
      if (this.#table.size < MOST_ENTRIES && !this.#table.has(key)) this.#table.set(key, new Entry());
      frame.entry = this.#table.get(key);
    }
    if (!frame.recall()) {
      frame.begin(tick.offers[frame.seat]);
      this.#order(frame);
    } else if (!frame.solid) this.#horizons++;
  }

  /**
   * Rank the options, put first the one that the table names or else the killer, and keep a beam.
   * @param {Frame<State, Action>} frame
   */
  #order(frame) {
    const { options, depth, hint } = frame;
    const narrows = this.#options.width < options.length && depth > 1;
    if (narrows || (depth >= RANKING_DEPTH && options.length > 1)) {
      for (const option of options) {
        const after = this.#step(frame, option.action);
        option.value = this.#valueOf(after, this.#game.outcome(after));
      }
      options.sort((a, b) => (frame.raising ? b.value - a.value : a.value - b.value));
      this.#nodes += options.length;
    }
    const killer = hint < 0 && depth < RANKING_DEPTH && !narrows ? this.#killers[frame.ply] : undefined;
    const first = options.findIndex(
      ({ action, origin }, at) => at > 0 && (killer === undefined ? origin === hint : identityOf(action) === killer),
    );
    if (first > 0) options.unshift(...options.splice(first, 1));
    if (narrows) [options.length, frame.solid] = [this.#options.width, false];
  }
}

/**
 * The best ending and then all that play on, or null if there is no such choice.
 * @template Action
 * @param {(Action | null)[]} actions @param {number[]} values @param {Frame<any, Action>[]} roots
 * @param {number} leastBank
 */
function choiceToBank(actions, values, roots, leastBank) {
  const found = values.map((value, at) => ({ action: actions[at], value }));
  const onward = found.filter((_, at) => roots.some((root) => !root.ends[at]));
  const [bank] = found.filter((_, at) => roots.every((root) => root.ends[at])).sort((a, b) => b.value - a.value);
  return bank && onward.length > 0 && bank.value >= leastBank && bank.value < NEARLY_WON ? [bank, ...onward] : null;
}

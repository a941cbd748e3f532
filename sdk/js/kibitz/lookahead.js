// The searches greedy, beam and alphabeta. They take Python's steps in Python's order.
//
// Every value is the searcher's expected score, which its own side raises and all others lower.
// A value is *solid* if no deeper search could change it: it rests on real endings alone.

import { WAIT, defines } from "./game.js";
import { Rng, mix } from "./rng.js";
import { Budget, FIRMEST, identityOf, meanOf } from "./thinking.js";
import { STUCK, Tick } from "./tick.js";

/** @import { Candidate, Judge, Work } from "./thinking.js" */
/** @typedef {{ seat: number, hint: number, depth: number, value: number, lower: boolean, upper: boolean }} Entry */

const DEFAULT_NODES = 10_000;
const MOST_DEPTH = 100;
const MOST_ENTRIES = 1 << 18;
const SOLID = Infinity;
const DOUBT = 0.9999;

/** A beam looks at every first action to this depth, since a set-up gains nothing by itself. */
const WHOLE_DEPTH = 2;

// Nearer the horizon than these, the table and the ranking of actions cost more than they save.
const TABLE_DEPTH = 2;
const RANKING_DEPTH = 3;

/**
 * One position on the line that is being searched.
 * @template State, Action
 */
class Frame {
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
  solid = true;
  /** Who moves here was not drawn by lot. */
  certain = true;
  /** @type {Entry | undefined} */
  entry = undefined;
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
  }
}

/**
 * One decision's search.
 * @template State, Action
 */
export class Lookahead {
  #game;
  #judge;
  #player;
  #options;
  #depth;
  #worlds;
  #everyValue;
  #tick;
  #chance = new Rng();
  #seed = 0;
  #nodes = 0;
  /** How often a deeper search might have seen more. */
  #horizons = 0;
  /** @type {Map<string, Entry>} */
  #table = new Map();
  /** @type {unknown[]} For each ply, the action that last cut a search short. */
  #killers = [];
  /** @type {number[]} Each first action's value. */
  #values = [];
  /** @type {number[]} Each first action's worst sample. */
  #worst = [];

  /** @param {Judge<State>} judge @param {number} player @param {number} skill */
  constructor(judge, player, skill) {
    const { game, personality } = judge;
    let { nodes, depth, seconds, width = 0, redeals } = personality.options;
    if (personality.search === "greedy") depth = 1;
    if (!(nodes || depth || seconds)) [nodes, depth] = [DEFAULT_NODES, width ? 3 : 0];
    if (!(nodes || seconds)) depth = 1 + Math.floor(skill * (depth - 1) + 0.5);
    this.budget = new Budget(nodes, seconds, skill);
    this.#game = game;
    this.#judge = judge;
    this.#player = player;
    this.#options = personality.options;
    this.#depth = Math.min(depth || MOST_DEPTH, MOST_DEPTH);
    this.#worlds = defines(game, "redeal") ? redeals : 1;
    this.#everyValue = skill < 1 || this.#worlds > 1 || width > 0;
    this.#tick = new Tick(game, new Rng());
  }

  /**
   * Search one action deeper each time, until the budget is spent or the answer is sure.
   * @param {State} state @param {readonly (Action | null)[]} actions @param {number} seed
   * @returns {Work<Candidate<Action>[]>} The best first.
   */
  *run(state, actions, seed) {
    const { width, enough } = this.#options;
    const lead = enough ? this.#judge.lead(this.#judge.worths(state), this.#player) : 0;
    this.#seed = seed;
    let standing = new Rng(seed).sample(actions, actions.length).map((action) => ({ action, value: 0.5 }));
    let result = standing.slice(0, 1);
    for (let depth = 1; depth <= this.#depth; depth++) {
      const tried = standing.slice(0, depth > WHOLE_DEPTH ? width : undefined).map((each) => each.action);
      const { values, worst, solid, whole } = yield* this.#iterate(state, tried, depth);
      let refuted = false;
      // Cut short, it still holds if the last best came first, and others had only to beat it.
      if (values.length > 0 && (whole || depth === 1 || !this.#everyValue)) {
        const fresh = values.map((value, at) => ({ action: tried[at], value })).sort((a, b) => b.value - a.value);
        const best = fresh[0].value;
        // An action that is seen to lose falls behind even those not searched as deep.
        standing = [...fresh, ...standing.slice(fresh.length)].sort((a, b) => +!a.value - +!b.value);
        refuted = best === 0 && standing[0].value > 0;
        result = refuted ? standing : fresh;
        const gain = this.#judge.leadOf(worst[values.indexOf(best)]) - lead;
        const sure = depth === 1 && enough > 0 && gain >= enough - 1e-9;
        if (sure || best === 1 || (solid && whole && tried.length === actions.length)) break;
      }
      if (!whole || !(this.#horizons || refuted)) break;
    }
    return result;
  }

  /**
   * The first actions' values and worst samples, whether those are solid, and if all worlds ran.
   * @param {State} state @param {(Action | null)[]} actions @param {number} depth
   */
  *#iterate(state, actions, depth) {
    /** @type {number[][]} */
    const rows = [];
    let [worst, solid, whole] = [actions.map(() => 1), true, true];
    this.#horizons = 0;
    for (let world = 0; world < this.#worlds && whole; world++) {
      const root = this.#openRoot(state, actions, depth, world);
      // The first look at each action is always finished, unless time runs out.
      whole = yield* this.#search(root, depth === 1 && world === 0 ? Infinity : this.budget.nodes);
      if (whole || world === 0) {
        rows.push(this.#values);
        worst = worst.map((value, at) => Math.min(value, this.#worst[at]));
        solid &&= root.solid;
      }
    }
    return { values: rows[0].map((_, at) => meanOf(rows.map((row) => row[at]))), worst, solid, whole };
  }

  /** @param {State} state @param {(Action | null)[]} actions @param {number} depth @param {number} world */
  #openRoot(state, actions, depth, world) {
    this.#chance.reseed(this.#seed, 0, world);
    this.#tick.order.reseed(this.#seed, 0, world);
    /** @type {Frame<State, Action>} */
    const root = new Frame(this.#game.redeal(this.#game.copy(state), this.#player, this.#chance), 0, depth);
    this.#judge.sides = this.#game.teams(root.state);
    root.seat = this.#player;
    root.together = this.#tick.open(root.state) > 1 && this.#tick.together;
    root.begin(actions);
    this.#values = [];
    this.#worst = actions.map(() => 1);
    return root;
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
        remember(child);
      }
      this.#backUp(frame, child.best, child.solid);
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
    const [game, tick, chance] = [this.#game, this.#tick, this.#chance];
    let state = game.copy(frame.state);
    if (!frame.together) return action === WAIT ? state : game.apply(state, frame.seat, action, chance);
    const acting = tick.poll(tick.open(state), (seat, options) =>
      seat === frame.seat ? action : options.length > 1 ? chance.choice(options) : options[0],
    );
    for (let index = 0; index < acting; index++) state = game.apply(state, tick.seats[index], tick.picks[index], chance);
    return state;
  }

  /** @param {State} state @param {readonly number[] | null} scores */
  #valueOf(state, scores) {
    const judge = this.#judge;
    return scores ? judge.sideMean(scores, this.#player) : judge.prospect(judge.worths(state), this.#player);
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
      frame.best = scores ? this.#judge.sideMean(scores, this.#player) : 0.5;
      return;
    }
    frame.solid = frame.certain = !hasDrawn(tick.order, before);
    frame.together = asked > 1 && tick.together;
    const seats = tick.seats.slice(0, asked);
    const next = seats.find((seat) => (frame.together ? seat === this.#player : !((frame.waited >> seat) & 1)));
    frame.seat = next ?? seats[asked - 1];
    frame.raising = sides[frame.seat] === sides[this.#player];
    if (frame.depth >= TABLE_DEPTH && !frame.waited) frame.entry = this.#entryFor(frame.state);
    // A game may give one key to a position whoever is to move in it.
    const known = frame.entry?.seat === frame.seat ? frame.entry : undefined;
    if (known && known.depth >= frame.depth && settles(known, frame.alpha, frame.beta)) {
      frame.best = known.value;
      frame.solid = known.depth === SOLID;
      if (!frame.solid) this.#horizons++;
      return;
    }
    frame.begin(tick.offers[frame.seat]);
    this.#order(frame, known?.hint);
  }

  /** @param {State} state */
  #entryFor(state) {
    const key = this.#game.key(state);
    if (this.#table.size < MOST_ENTRIES && !this.#table.has(key)) {
      this.#table.set(key, { seat: -1, hint: 0, depth: 0, value: 0, lower: false, upper: false });
    }
    return this.#table.get(key);
  }

  /**
   * Rank the options, put first the one that the table names or else the killer, and keep a beam.
   * @param {Frame<State, Action>} frame @param {number | undefined} hint
   */
  #order(frame, hint) {
    const { options, depth } = frame;
    const narrows = this.#options.width < options.length && depth > 1;
    if (narrows || (depth >= RANKING_DEPTH && options.length > 1)) {
      for (const option of options) {
        const after = this.#step(frame, option.action);
        option.value = this.#valueOf(after, this.#game.outcome(after));
      }
      options.sort((a, b) => (frame.raising ? b.value - a.value : a.value - b.value));
      this.#nodes += options.length;
    }
    const killer = hint === undefined && depth < RANKING_DEPTH && !narrows ? this.#killers[frame.ply] : undefined;
    const first = options.findIndex(
      ({ action, origin }, at) => at > 0 && (killer === undefined ? origin === hint : identityOf(action) === killer),
    );
    if (first > 0) options.unshift(...options.splice(first, 1));
    if (narrows) [options.length, frame.solid] = [this.#options.width, false];
  }

  /**
   * Give the frame the value of its action or sample in hand.
   * @param {Frame<State, Action>} frame @param {number} value @param {boolean} solid
   */
  #backUp(frame, value, solid) {
    if (frame.ply === 0) this.#worst[frame.index] = Math.min(this.#worst[frame.index], value);
    if (frame.samples) {
      frame.total += value;
      if (++frame.sample < frame.samples) return;
      [value, solid] = [frame.total / frame.samples, false];
      // However the samples fell, it is not as sure as an ending.
      if (Math.abs(value - 0.5) > FIRMEST) value = 0.5 + (value - 0.5) * DOUBT;
      frame.total = frame.samples = frame.sample = 0;
    }
    if (frame.ply === 0) this.#values.push(value);
    if (frame.alpha < frame.beta) frame.solid &&= solid;
    if (frame.raising ? value > frame.best : value < frame.best) {
      [frame.best, frame.bestAt] = [value, frame.index];
      if (frame.raising) frame.alpha = Math.max(frame.alpha, value);
      else frame.beta = Math.min(frame.beta, value);
      if (frame.alpha >= frame.beta) {
        frame.solid = solid && frame.certain; // the actions before this one no longer matter
        this.#killers[frame.ply] = identityOf(frame.options[frame.index].action);
      }
    }
    frame.index++;
  }
}

/** @param {Entry} entry @param {number} alpha @param {number} beta */
function settles({ value, lower, upper }, alpha, beta) {
  return (lower && (upper || value >= beta)) || (upper && value <= alpha);
}

/**
 * Put a finished frame's value in the table.
 * @param {Frame<any, any>} frame
 */
function remember({ entry, seat, options, bestAt, best, solid, depth, floor, ceiling }) {
  if (!entry) return;
  Object.assign(entry, { seat, hint: options[bestAt].origin, depth: solid ? SOLID : depth, value: best });
  entry.lower = best > floor || best === 0;
  entry.upper = best < ceiling || best === 1;
}

/** @param {Rng} rng @param {number[]} before */
function hasDrawn(rng, before) {
  const now = rng.words();
  return now[0] !== before[0] || now[1] !== before[1];
}

/**
 * All actions meet the same samples, whose first draws are spread evenly: twelve samples of a die
 * show each face twice. For that, the generator's output function is run backwards.
 * @param {number} seed @param {number} sample @param {number} samples
 */
function loadedDice(seed, sample, samples) {
  const a = mix(mix(seed) + sample);
  const first = Math.imul(Math.floor((sample * 2 ** 32 + (mix(seed) >>> 0)) / samples), 0x38e38e39);
  return Rng.fromWords([a, Math.imul(-((first >>> 7) | (first << 25)), 0x33333333), mix(a), mix(mix(a))]);
}

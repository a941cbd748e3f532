// Monte Carlo tree search. It takes Python's steps in Python's order.
//
// The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
// redeal and draws its own chance, so one node averages over all that the searcher cannot know.

import { WAIT, defines } from "./game.js";
import { CHANCE, FIRST_BOT, Rng, SEAT_ORDER } from "./rng.js";
import { Budget, identityOf } from "./thinking.js";
import { OVER, Tick, randomSeats } from "./tick.js";

/** @import { Candidate, Judge, Work } from "./thinking.js" */

const DEFAULT_SIMS = 100;
const HORIZON = 1000;
const MOST_DEPTH = 256;
const MOST_NODES = 1 << 22;
const BLIND_AFTER = 4;

/** Seats that choose together would otherwise fall into step and try only a few pairs of actions. */
const JOINT_NOISE = 0.15;

class Node {
  visits = 0;
  /** How often its action was available, which varies with the deal. */
  offered = 0;
  /** The sum of the scores that its seat got. */
  reward = 0;
  /** @type {Node[]} */
  children = [];

  /** @param {number} seat @param {unknown} identity */
  constructor(seat, identity) {
    this.seat = seat;
    this.identity = identity;
  }
}

/**
 * One decision's search.
 * @template State, Action
 */
export class Mcts {
  /** No simulation reached an outcome, so the search gave up. */
  blind = false;

  #game;
  #judge;
  #player;
  #options;
  /** After this many ticks beyond the tree, the judge scores a simulation. */
  #reach = Infinity;
  #tick;
  #chance;
  #rng;
  #rollout;
  #root = new Node(-1, null);
  #node = this.#root;
  #size = 1;
  /** @type {Node[]} */
  #path = [];
  /** The simulation has reached something new, and goes on at random. */
  #leaving = false;
  #noisy = false;
  #cutShort = 0;

  /** @param {Judge<State>} judge @param {number} player @param {number} skill @param {number} seed */
  constructor(judge, player, skill, seed) {
    const { game, personality } = judge;
    const { nodes, depth, seconds, rollout, sims } = personality.options;
    this.sims = sims || nodes || (seconds ? 0 : DEFAULT_SIMS);
    this.budget = new Budget(this.sims, seconds, skill);
    this.#game = game;
    this.#judge = judge;
    this.#player = player;
    this.#options = personality.options;
    if (defines(game, "features")) this.#reach = personality.hasTaste ? rollout : depth || Infinity;
    this.#tick = new Tick(game, new Rng(seed, SEAT_ORDER));
    this.#chance = new Rng(seed, CHANCE);
    this.#rng = new Rng(seed, FIRST_BOT + game.players);
    this.#rollout = randomSeats(Array.from({ length: game.players }, (_, seat) => new Rng(seed, FIRST_BOT + seat)));
  }

  /**
   * @param {State} state @param {readonly (Action | null)[]} actions
   * @returns {Work<Candidate<Action>[]>} The best first, each with its visits as its value.
   */
  *run(state, actions) {
    // A low level would otherwise pick among the few actions that it had tried.
    const limit = Math.max(this.budget.nodes, Math.min(2 * actions.length, this.sims));
    for (let done = 1; done <= limit && !this.blind; done++) {
      this.#simulate(state);
      this.blind = !this.#options.depth && this.#cutShort === done && done >= BLIND_AFTER;
      yield;
      if (this.budget.isOutOfTime()) break;
    }
    const identities = actions.map(identityOf);
    return this.#root.children
      .filter(({ seat, visits, identity }) => seat === this.#player && visits && identities.includes(identity))
      .sort((a, b) => b.visits - a.visits || b.reward / b.visits - a.reward / a.visits)
      .map(({ identity, visits }) => ({ action: actions[identities.indexOf(identity)], value: visits }));
  }

  /** @param {State} root */
  #simulate(root) {
    const [game, tick] = [this.#game, this.#tick];
    let state = game.redeal(game.copy(root), this.#player, this.#chance);
    [this.#node, this.#path, this.#leaving] = [this.#root, [], false];
    let count = tick.open(state);
    if (count === 1 || (count > 1 && !tick.together)) count = this.#beginWithPlayer(count);
    for (let ticks = 0, horizon = this.#options.depth || HORIZON; count > 0 && ticks < horizon; ticks++) {
      const inTree = !this.#leaving;
      const acting = inTree ? this.#pollInTree(count) : tick.poll(count, this.#rollout);
      if (inTree && this.#leaving) horizon = Math.min(horizon, ticks + 1 + this.#reach);
      for (let index = 0; index < acting; index++) {
        state = game.apply(state, tick.seats[index], tick.picks[index], this.#chance);
      }
      count = tick.open(state);
    }
    const values = this.#score(state, count);
    for (const node of this.#path) {
      node.visits++;
      node.reward += values[node.seat];
    }
  }

  /**
   * The searcher has been asked, so every seat ahead of it has waited.
   * @param {number} count
   */
  #beginWithPlayer(count) {
    const { offers, seats } = this.#tick;
    if (offers[this.#player].length > 0 && !offers[this.#player].includes(WAIT)) {
      seats[0] = this.#player;
      return 1;
    }
    let ahead = 0;
    while (ahead < count - 1 && seats[ahead] !== this.#player) ahead++;
    seats.copyWithin(0, ahead, count);
    return count - ahead;
  }

  /**
   * Have the seats choose by the tree, and move to the node for their choices.
   * @param {number} count
   */
  #pollInTree(count) {
    const since = this.#path.length;
    this.#noisy = count > 1 && this.#tick.together;
    const acting = this.#tick.poll(count, (seat, options) => this.#pick(seat, options));
    if (this.#leaving) return acting;
    this.#node = this.#path[this.#noisy ? since : this.#path.length - 1];
    // Link nodes, under seats that do not exist, lead to a joint choice's subtree.
    for (const edge of this.#noisy ? this.#path.slice(since + 1) : []) {
      const { children } = this.#node;
      this.#node = children[this.#placeOf(this.#game.players + edge.seat, edge.identity, 0)];
    }
    return acting;
  }

  /**
   * The option with the highest upper confidence bound, or one not tried yet.
   * @param {number} seat @param {readonly (Action | null)[]} options
   */
  #pick(seat, options) {
    const [count, rng, { children }] = [options.length, this.#rng, this.#node];
    if (this.#size + count >= MOST_NODES || this.#path.length >= MOST_DEPTH) {
      this.#leaving = true;
      return rng.choice(options);
    }
    const forced = this.#noisy && rng.random() < JOINT_NOISE ? rng.randrange(count) : -1;
    const fresh = children.length === 0;
    let [best, bestIndex, bestBound, offset, place] = [this.#root, 0, -1, -1, -1];
    for (let index = 0; index < count; index++) {
      const identity = identityOf(options[index]);
      place = fresh ? this.#add(seat, identity) : this.#placeOf(seat, identity, place + 1);
      const child = children[place];
      child.offered++;
      let bound = Infinity;
      if (index !== forced && child.visits > 0) bound = this.#bound(child);
      else if (index !== forced) {
        if (offset < 0) offset = rng.randrange(count);
        bound = 1e9 + ((index - offset + count) % count);
      }
      if (bound > bestBound) [best, bestIndex, bestBound] = [child, index, bound];
    }
    this.#path.push(best);
    if (best.visits === 0) this.#leaving = true;
    return options[bestIndex];
  }

  /** @param {Node} node */
  #bound({ offered, reward, visits }) {
    const { exploration } = this.#options;
    // Cut short, since runtimes disagree on a logarithm's last bit.
    const logarithm = Math.floor(Math.log(offered) * 65536) / 65536;
    return (reward + Math.sqrt(exploration * exploration * logarithm * visits)) / visits;
  }

  /**
   * Where the current node's child for this action is, after adding it if it is new.
   * @param {number} seat @param {unknown} identity @param {number} expected
   */
  #placeOf(seat, identity, expected) {
    const { children } = this.#node;
    /** @param {Node | undefined} child */
    const matches = (child) => child?.seat === seat && child.identity === identity;
    const place = matches(children[expected]) ? expected : children.findIndex(matches);
    return place < 0 ? this.#add(seat, identity) : place;
  }

  /** @param {number} seat @param {unknown} identity */
  #add(seat, identity) {
    this.#size++;
    return this.#node.children.push(new Node(seat, identity)) - 1;
  }

  /**
   * Each seat's value: the mean score of its side, or an even share if nobody can tell.
   * @param {State} state @param {number} count
   */
  #score(state, count) {
    const [game, judge] = [this.#game, this.#judge];
    const sides = (judge.sides = game.teams(state));
    if (count > 0 && this.#reach < Infinity) {
      const worths = judge.worths(state);
      return sides.map((_, seat) => judge.prospect(worths, seat));
    }
    const scores = count === OVER ? game.outcome(state) : game.stalled(state);
    if (scores) return sides.map((_, seat) => judge.sideMean(scores, seat));
    if (count > 0) this.#cutShort++;
    return sides.map(() => (game.players > 1 ? 1 / game.players : 0));
  }
}

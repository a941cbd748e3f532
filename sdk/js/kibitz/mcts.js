// Monte Carlo tree search. It takes Python's steps in Python's order.
//
// The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
// redeal and draws its own chance, so one node averages over all that the searcher cannot know.

import { WAIT } from "./game.js";
import { CHANCE, FIRST_BOT, Rng, SEAT_ORDER } from "./rng.js";
import { identityOf } from "./thinking.js";
import { OVER, Tick, randomSeats } from "./tick.js";

/** @import { Problem, Work } from "./thinking.js" */

const HORIZON = 1000;
const MOST_DEPTH = 256;
const MOST_NODES = 1 << 22;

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
  /** The simulations gave nothing to tell the actions apart by. */
  blind = true;
  /** How many simulations it has played. */
  done = 0;
  /**
   * What it learnt of the actions that it tried, by their index, the best first.
   * @type {Map<number, { index: number, visits: number, mean: number }>}
   */
  tried = new Map();

  #problem;
  #game;
  #judge;
  #player;
  #options;
  #reach;
  #guided;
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
  /** How many simulations were stopped before the game ended. */
  #cutShort = 0;
  /** With `#highest`, the range of the searcher's scores. */
  #lowest = 1;
  #highest = 0;

  /**
   * @param {Problem<State, Action>} problem
   * @param {number} reach How many ticks a simulation may run beyond the tree.
   * @param {boolean} guided The judge scores a simulation that has not ended.
   */
  constructor(problem, reach, guided) {
    const { judge, player, seed } = problem;
    const { game, personality } = judge;
    this.#problem = problem;
    this.#game = game;
    this.#judge = judge;
    this.#player = player;
    this.#options = personality.options;
    this.#reach = reach;
    this.#guided = guided;
    this.#tick = new Tick(game, new Rng(seed, SEAT_ORDER));
    this.#chance = new Rng(seed, CHANCE);
    this.#rng = new Rng(seed, FIRST_BOT + game.players);
    this.#rollout = randomSeats(Array.from({ length: game.players }, (_, seat) => new Rng(seed, FIRST_BOT + seat)));
  }

  /** It is blind, and no simulation reached the end of the game. */
  get endless() {
    return this.#cutShort === this.done && this.#lowest === this.#highest;
  }

  /**
   * Play simulations. It gives up if the first `patience` of them are endless.
   * @param {number} sims @returns {Work<Mcts<State, Action>>}
   */
  *run(sims, patience = Infinity) {
    const { state, actions, budget } = this.#problem;
    const alone = this.#judge.isAlone();
    do {
      this.#simulate(state);
      this.done++;
      yield;
    } while (this.done < sims && !budget.isOutOfTime() && !(this.done >= patience && this.endless));
    // Equal scores from real endings are an answer, unless a lone side has only ever lost.
    this.blind = this.#lowest === this.#highest && (this.#cutShort > 0 || (this.#highest === 0 && alone));
    const identities = actions.map(identityOf);
    const children = this.#root.children
      .filter(({ seat, visits }) => seat === this.#player && visits)
      .sort((a, b) => b.visits - a.visits || b.reward / b.visits - a.reward / a.visits);
    for (const { identity, visits, reward } of children) {
      const index = identities.indexOf(identity);
      if (index >= 0 && !this.tried.has(index)) this.tried.set(index, { index, visits, mean: reward / visits });
    }
    return this;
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
    if (count > 0) this.#cutShort++;
    this.#lowest = Math.min(this.#lowest, values[this.#player]);
    this.#highest = Math.max(this.#highest, values[this.#player]);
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
    if (count > 0 && this.#guided) {
      const worths = judge.worths(state);
      return sides.map((_, seat) => judge.prospect(worths, seat));
    }
    const scores = count === OVER ? game.outcome(state) : game.stalled(state);
    if (scores) return sides.map((_, seat) => judge.result(scores, seat));
    return sides.map(() => (game.players > 1 ? 1 / game.players : 0));
  }
}

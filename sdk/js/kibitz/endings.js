// Finds the actions that end the game at once, and those that let a rival win at once.
//
// Random play can overlook both, so MCTS checks them apart. Every trial starts from a fresh redeal.
// A result that involved no draw is certain. Any other must hold in many samples.

import { Rng, SEAT_ORDER } from "./rng.js";
import { hasDrawn, loadedDice, playAction } from "./sampling.js";
import { OVER, Tick } from "./tick.js";

/** @import { Judge, Work } from "./thinking.js" */

export const GOES_ON = -1;

/** The score of an action that won every sample, so that a certain win ranks above it. */
export const SAMPLED_WIN = 0.99999;

const WIN_SAMPLES = 256;
const LOSS_SAMPLES = 32;
const SCORE_SAMPLES = 12;

/** Taken in steps of this size, even the first few of the samples are spread evenly. */
const STRIDE = 159;
const NO_REPLY = -1;

/** @template State, Action */
export class Endings {
  #judge;
  #root;
  #player;
  #seed;
  #together;
  /** @type {Tick<State, Action>} */
  #tick;
  /** The last trial rested on chance or on secrets. */
  #drew = false;
  /** How many replies the rival had in the last trial. */
  #replies = 0;
  #firstReply = 0;
  /** How many more trials may go to rivals' replies. */
  #left = 0;

  /** @param {Judge<State>} judge @param {State} root @param {number} player @param {number} seed */
  constructor(judge, root, player, seed) {
    this.#judge = judge;
    this.#root = root;
    this.#player = player;
    this.#seed = seed;
    this.#together = judge.game.simultaneous(root);
    this.#tick = new Tick(judge.game, new Rng(seed, SEAT_ORDER));
  }

  /**
   * The mean score of each action that always ends the game. The others get GOES_ON.
   * @param {readonly (Action | null)[]} actions @returns {Work<number[]>}
   */
  *scores(actions) {
    const scores = [];
    let hasWin = false;
    for (const action of actions) {
      let [score, total, sample] = [0, 0, 0];
      do {
        score = this.#try(action, NO_REPLY, sample++);
        total += score;
        yield;
      } while (score !== GOES_ON && this.#drew && !hasWin && sample < (total === sample ? WIN_SAMPLES : SCORE_SAMPLES));
      if (score !== GOES_ON) score = this.#drew && total === sample ? SAMPLED_WIN : total / sample;
      scores.push(score);
      hasWin ||= score >= SAMPLED_WIN;
    }
    return scores;
  }

  /**
   * How many of these actions, from the first on, hand a rival a win in one.
   * @param {readonly (Action | null)[]} actions @param {number} trials @returns {Work<number>}
   */
  *losing(actions, trials) {
    this.#left = trials;
    let count = 0;
    while (count < actions.length && (yield* this.#hasWinningReply(actions[count]))) count++;
    return count;
  }

  /** @param {Action | null} action @returns {Work<boolean>} */
  *#hasWinningReply(action) {
    for (let tried = 0, replies = 1; tried < replies; tried++) {
      const reply = this.#firstReply + tried;
      for (let sample = 0; sample < LOSS_SAMPLES; sample++) {
        if (this.#left === 0) return false;
        this.#left--;
        const score = this.#try(action, reply, sample);
        if (tried === 0 && sample === 0) replies = this.#replies;
        yield;
        if (score !== 0) break;
        if (!this.#drew || sample + 1 === LOSS_SAMPLES) {
          // It will probably win again, from about the same place among the replies.
          this.#firstReply = (reply + replies - 1) % replies;
          return true;
        }
      }
    }
    return false;
  }

  /**
   * The searcher's score if the game ends with its action, or with a reply by which a rival wins.
   * A reply is a place among the rival's actions, counted round and round.
   * @param {Action | null} action @param {number} reply @param {number} sample
   */
  #try(action, reply, sample) {
    const [judge, tick, player, { game }] = [this.#judge, this.#tick, this.#player, this.#judge];
    const chance = loadedDice(this.#seed, (sample * STRIDE) % WIN_SAMPLES, WIN_SAMPLES);
    const [dice, lots] = [chance.words(), tick.order.words()];
    let state = game.redeal(game.copy(this.#root), player, tick.order);
    state = playAction(tick, state, player, action, this.#together, chance);
    let [asked, mover] = [tick.open(state), player];
    this.#replies = 0;
    if (reply !== NO_REPLY) {
      judge.sides = game.teams(state);
      mover = tick.seats[0];
      if (asked !== 1 || judge.sides[mover] === judge.sides[player]) return GOES_ON;
      const options = tick.offers[mover];
      this.#replies = options.length;
      state = playAction(tick, state, mover, options[reply % options.length], false, chance);
      asked = tick.open(state);
    }
    if (asked > 0) return GOES_ON;
    this.#drew = hasDrawn(chance, dice) || hasDrawn(tick.order, lots);
    judge.sides = game.teams(state);
    const scores = asked === OVER ? game.outcome(state) : game.stalled(state);
    return !scores || (mover !== player && judge.result(scores, mover) < 1) ? GOES_ON : judge.result(scores, player);
  }
}

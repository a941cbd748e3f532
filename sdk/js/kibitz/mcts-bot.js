// How mcts decides: it takes a win in one, searches, and avoids a loss in one.

import { Banker, NEARLY_WON, SLACK, Walker } from "./banking.js";
import { Endings, GOES_ON, SAMPLED_WIN } from "./endings.js";
import { defines } from "./game.js";
import { Mcts } from "./mcts.js";
import { Rng } from "./rng.js";

/** @import { Candidate, Problem, Work } from "./thinking.js" */

const DEFAULT_SIMS = 100;

/** How many of the rivals' replies it may try for each simulation, to avoid a loss in one. */
const TRIALS_A_SIM = 8;
const LEAST_PATIENCE = 4;

// All of these count the decisions in a row at which whole simulations told nothing.
/** Until then, a game without features gets the full budget of whole simulations. */
const PATIENT_STREAK = 8;
/** Until then, short simulations get the full budget. */
const FULL_STREAK = 100;
const LONGEST_REST = 256;
const GIVE_UP_AFTER = 2000;

/** @template State, Action */
export class MctsBot {
  /** How many of its choices were random, since its simulations told it nothing. */
  blindMoves = 0;

  #banker = new Banker();
  /** For how many decisions in a row whole simulations have told it nothing. */
  #streak = 0;
  /** The streak at which it plays whole simulations again. */
  #nextTry = 0;

  /**
   * @param {Problem<State, Action>} problem @param {Rng} rng
   * @returns {Work<Candidate<Action>[]>} What to pick from, the best first, each with its visits.
   */
  *search(problem, rng) {
    const { judge, state, player, actions, budget, seed } = problem;
    const { nodes, seconds, sims } = judge.personality.options;
    const full = sims || nodes || (seconds ? 0 : DEFAULT_SIMS);
    budget.limit(full, seconds);
    /** @type {Endings<State, Action>} */
    const endings = new Endings(judge, state, player, seed);
    const scores = yield* endings.scores(actions);
    const best = scores.reduce((a, b) => Math.max(a, b));
    const allowed = yield* this.#worthTrying(problem, scores, best);
    if (allowed.length === 0) return [{ action: actions[scores.indexOf(best)], value: 0 }];
    if (best > 0) this.#nextTry = 0; // an ending is in sight, so whole simulations have something to tell
    // A low level would otherwise pick among the few actions that it had tried.
    const mcts = yield* this.#simulate(problem, Math.max(budget.nodes, Math.min(2 * actions.length, full)));
    const order = ranked(mcts, allowed, scores, seed);
    const together = judge.game.simultaneous(state);
    let safe = order.filter((index) => scores[index] !== 0);
    const trials = TRIALS_A_SIM * (mcts.done || actions.length);
    if (!together) safe = safe.slice(yield* endings.losing(safe.map((index) => actions[index]), trials));
    if (safe.length === 0) safe = order;
    const found = safe.map((index) => ({ action: actions[index], value: mcts.tried.get(index)?.visits ?? 0 }));
    const blind = mcts.blind && safe.length > 1;
    if (blind) this.blindMoves++;
    if (blind || found[0].value === 0) return found.slice(0, 1);
    if (!together) return found.filter(({ value }) => value > 0);
    // A fixed choice could be read, so mix the good ones.
    const good = found.filter(({ value }) => 2 * value >= found[0].value);
    return rng.choices(good, good.map(({ value }) => value));
  }

  /**
   * The indexes of the actions to choose among, or none if it should take the best ending.
   * @param {Problem<State, Action>} problem @param {number[]} scores @param {number} best
   * @returns {Work<number[]>}
   */
  *#worthTrying({ judge, state, player, actions, budget, seed }, scores, best) {
    if (best >= SAMPLED_WIN || (best === 0 && this.#streak >= GIVE_UP_AFTER && judge.isAlone())) return [];
    const everything = [...actions.keys()];
    const onward = everything.filter((index) => scores[index] === GOES_ON);
    if (!(best > 0 && best < NEARLY_WON && onward.length > 0 && isGuided(judge))) return everything;
    /** @type {Walker<State, Action>} */
    const walker = new Walker(judge, state, player, seed);
    const pays = yield* this.#banker.pays(walker, onward.map((index) => actions[index]), best, budget);
    return pays === null ? everything : pays ? onward : [];
  }

  /**
   * Play whole simulations. Where those tell nothing, play short ones for any features to judge.
   * So that an endless game stays quick, whole ones are then tried less and less often, and the
   * short ones get fewer.
   * @param {Problem<State, Action>} problem @param {number} sims @returns {Work<Mcts<State, Action>>}
   */
  *#simulate(problem, sims) {
    const [streak, width, { game, personality }] = [this.#streak, problem.actions.length, problem.judge];
    const { depth, rollout } = personality.options;
    if (isGuided(problem.judge)) return yield* new Mcts(problem, personality.hasTaste ? rollout : Infinity, true).run(sims);
    const [whole, hasFeatures] = [new Mcts(problem, Infinity, false), defines(game, "features")];
    if (streak >= this.#nextTry) {
      const patient = depth > 0 || (streak < PATIENT_STREAK && !hasFeatures);
      yield* whole.run(sims, patient ? Infinity : Math.max(LEAST_PATIENCE, width));
      if (!whole.blind) {
        this.#streak = this.#nextTry = 0;
        return whole;
      }
      if (whole.endless && !depth) this.#nextTry = streak + 1 + Math.min(streak + 1, LONGEST_REST);
    }
    this.#streak++;
    if (!hasFeatures) return whole;
    const full = sims < Infinity ? sims : DEFAULT_SIMS;
    const fewer = Math.max(Math.min(full, width), Math.floor((full * FULL_STREAK) / streak));
    return yield* new Mcts(problem, 0, true).run(streak < FULL_STREAK ? sims : fewer);
  }
}

/** @param {import("./thinking.js").Judge<any>} judge */
function isGuided({ game, personality }) {
  return (personality.hasTaste || personality.options.depth > 0) && defines(game, "features");
}

/**
 * The allowed indexes of the actions, best first.
 * @param {Mcts<any, any>} mcts @param {number[]} allowed @param {number[]} scores @param {number} seed
 */
function ranked(mcts, allowed, scores, seed) {
  if (mcts.blind) return new Rng(seed).sample(allowed, allowed.length);
  const tried = [...mcts.tried.values()].filter(({ index }) => allowed.includes(index));
  // An ending that is no worse goes first, or the bot might put it off for ever.
  const banks = tried.filter(({ index, mean }) => scores[index] > 0 && mean > tried[0].mean - SLACK);
  const first = banks.sort((a, b) => b.mean - a.mean).slice(0, 1);
  return [...new Set([...[...first, ...tried].map(({ index }) => index), ...allowed])];
}

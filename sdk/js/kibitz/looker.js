// How greedy, beam and alphabeta decide: by looking ahead, and by whether to bank a score.

import { Banker, SLACK, Walker } from "./banking.js";
import { Lookahead } from "./lookahead.js";
import { FIRMEST } from "./thinking.js";

/** @import { Rng } from "./rng.js" */
/** @import { Candidate, Problem, Work } from "./thinking.js" */

/** @template State, Action */
export class Looker {
  #banker = new Banker();

  /**
   * @param {Problem<State, Action>} problem @param {Rng} rng
   * @returns {Work<Candidate<Action>[]>} What to pick from, the best first, each with its lead.
   */
  *search(problem, rng) {
    const [banker, { judge, state, player, actions, seed }] = [this.#banker, problem];
    const [wasStuck, alone] = [banker.stuck, judge.isAlone()];
    /** @type {Walker<State, Action>} */
    const walker = new Walker(judge, state, player, seed);
    const first = new Lookahead(problem, wasStuck);
    let found = yield* first.run(actions, banker.leastScore);
    if (first.mayBank && banker.isWeary) found = found.slice(0, 1);
    // Against rivals, a deeper search may see threats that greedy play does not.
    else if (first.mayBank) found = yield* this.#bankOrPlayOn(problem, found, walker, first.depth === 1 || alone);
    banker.note(found[0].value);
    const wanders = wasStuck && banker.stuck && !first.mayBank;
    if (banker.mayBeStuck && alone) yield* banker.review(walker, actions);
    const safe = wanders ? found.filter(({ value }) => value > 0) : [];
    if (safe.length > 0) return [rng.choice(safe)];
    /** @param {number} tilt */
    const lead = (tilt) => (Math.abs(tilt) > FIRMEST ? tilt * Infinity : judge.leadOf(tilt + 0.5));
    return found.map(({ action, value }) => ({ action, value: lead(value - 0.5) }));
  }

  /**
   * Search again, knowing whether playing on beats the ending that is on offer.
   * @param {Problem<State, Action>} problem @param {Candidate<Action>[]} choice The ending first.
   * @param {Walker<State, Action>} walker @param {boolean} trusted @returns {Work<Candidate<Action>[]>}
   */
  *#bankOrPlayOn(problem, choice, walker, trusted) {
    const [bank, onward] = [choice[0], choice.slice(1).map(({ action }) => action)];
    /** @param {readonly (Action | null)[]} actions */
    const look = (actions, ceiling = 1) => new Lookahead(problem, this.#banker.stuck, ceiling).run(actions);
    const pays = yield* this.#banker.pays(walker, onward, bank.value, problem.budget);
    if (pays === null) return choice.sort((a, b) => b.value - a.value); // the first look must do
    if (pays && !trusted) return yield* look(problem.actions);
    if (pays) {
      const found = yield* look(onward);
      // To the features, doing nothing looks safer than the risk that the walks found to pay.
      return walker.favourite.length > 0 && walker.standsStill(found[0].value) ? yield* look(walker.favourite) : found;
    }
    const found = yield* look(problem.actions, bank.value);
    return found[0].value > bank.value + SLACK ? found : [bank, ...found.filter(({ action }) => action !== bank.action)];
  }
}

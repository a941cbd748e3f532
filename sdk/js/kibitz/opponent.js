// A CPU opponent that plays by a personality or a learned bot, and picks the moves that Kibitz would.

import { BotFile, isBotFile } from "./bot-file.js";
import { WAIT, defines } from "./game.js";
import { LearnedBot } from "./learned-bot.js";
import { Looker } from "./looker.js";
import { MctsBot } from "./mcts-bot.js";
import { Personality } from "./personality.js";
import { Rng } from "./rng.js";
import { signOfSecrets } from "./secrets.js";
import { Budget, Judge, meanOf } from "./thinking.js";

/** @import { Game } from "./game.js" */
/** @import { Candidate, Work } from "./thinking.js" */

/** How far a bot of skill 0 misjudges an action, in standard deviations of the actions' values. */
const MOST_MISJUDGEMENT = 2.5;

/**
 * It remembers its strategy, so make one for each seat of each game.
 * @template State, Action
 */
export class Opponent {
  /**
   * The strategy that it follows.
   * @type {string | null}
   */
  strategy = null;

  #game;
  #personality;
  #skill;
  #rng;
  #turns = 0;
  #newTurn = true;
  /** @type {Looker<State, Action> | MctsBot<State, Action>} */
  #bot;
  /** @type {LearnedBot<State, Action> | null} */
  #learned;
  /** Whether it thinks on a copy of the state. */
  #copies;
  /** @type {Budget | null} */
  #budget = null;
  #busy = false;

  /**
   * @param {Game<State, Action>} game
   * @param {string | object} file What `kibitz ship` wrote: its text, or parsed.
   * @param {{ level?: number, rng?: Rng }} options Levels count from 1. The default is full strength.
   */
  constructor(game, file, { level, rng } = {}) {
    const bot = isBotFile(file) ? new BotFile(file, game) : null;
    const [seesState, redeals] = [!bot?.seesShow, defines(game, "redeal")];
    this.#copies = !bot || bot.previews || (redeals && (seesState || game.copyable));
    if (this.#copies && !game.copyable) {
      throw new Error("An opponent must copy states to look ahead or to redeal. Add copy(state).");
    }
    const sign = seesState && signOfSecrets(game);
    if (sign) {
      throw new Error(`An opponent could see this game's secrets: ${sign}. Add redeal(), or set hidden to false if nothing is secret.`);
    }
    this.#learned = bot && new LearnedBot(game, bot);
    const { levels, options } = (this.#personality = new Personality(bot ? { levels: bot.levels } : file));
    this.#skill = level === undefined ? options.skill : levels[level - 1];
    if (this.#skill === undefined) {
      throw new RangeError(`There is no level ${level}: this file has ${levels.length}. \`kibitz calibrate\` makes them.`);
    }
    this.#game = game;
    this.#bot = this.#personality.search === "mcts" ? new MctsBot() : new Looker();
    this.#rng = rng ?? new Rng(Math.floor(Math.random() * 2 ** 53));
  }

  /** How many levels of difficulty its file has. */
  get levels() {
    return this.#personality.levels.length;
  }

  /** How many moves mcts has chosen at random, since its simulations told it nothing. */
  get blindMoves() {
    return this.#bot instanceof MctsBot ? this.#bot.blindMoves : 0;
  }

  /**
   * The seat's action, which is WAIT if it lets the tick go by. This blocks, so it suits a worker.
   * @param {State} state @param {number} seat @returns {Action | null}
   */
  choose(state, seat) {
    const work = this.#decide(state, seat);
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
    }
  }

  /**
   * The same action, found a slice at a time, so that the page stays alive.
   * @param {State} state @param {number} seat @param {number} slice Seconds of work between pauses.
   * @returns {Promise<Action | null>}
   */
  async think(state, seat, slice = 0.005) {
    const work = this.#decide(state, seat);
    for (;;) {
      const until = performance.now() + 1000 * slice;
      do {
        const step = work.next();
        if (step.done) return step.value;
      } while (performance.now() < until);
      await new Promise((resume) => setTimeout(resume));
    }
  }

  /** Have `think` answer at once, with the best that it has found. */
  hurry() {
    if (this.#budget) this.#budget.deadline = 0;
  }

  /** @param {State} state @param {number} seat @returns {Work<Action | null>} */
  *#decide(state, seat) {
    const [game, personality] = [this.#game, this.#personality];
    const actions = game.outcome(state) ? [] : [...game.actions(state, seat)];
    if (this.#busy) throw new Error("This opponent is already thinking. Await its last answer first.");
    if (actions.length === 0) throw new Error(`Seat ${seat} has no actions to choose from.`);
    const view = this.#copies ? game.redeal(game.copy(state), seat, this.#rng) : state;
    const plans = personality.strategies.size > 0;
    if (plans && this.#newTurn) {
      const next = personality.reconsider(this.strategy, this.#turns, game.features(view, seat), game.progress(view));
      if (next !== this.strategy && this.strategy !== null) this.#turns = 0;
      this.strategy = next;
    }
    this.#busy = true;
    try {
      const action = yield* this.#search(view, seat, actions);
      // A response in another's turn is no turn of its own.
      if (plans && action !== WAIT && !actions.includes(WAIT)) {
        this.#newTurn = this.#endsTurn(view, seat, action);
        if (this.#newTurn) this.#turns++;
      }
      return action;
    } finally {
      this.#busy = false;
    }
  }

  /** @param {State} view @param {number} seat @param {(Action | null)[]} actions @returns {Work<Action | null>} */
  *#search(view, seat, actions) {
    const [game, rng, { search }] = [this.#game, this.#rng, this.#personality];
    if (search === "alphabeta" && new Set(game.teams(view)).size > 2) {
      throw new Error("alphabeta plays at most two sides. Use mcts or beam.");
    }
    if (actions.length === 1) return rng.choice(actions);
    const budget = (this.#budget = new Budget(this.#skill));
    if (this.#learned) return yield* this.#learned.decide(view, seat, actions, budget, rng);
    const judge = new Judge(game, view, this.#personality, this.strategy);
    const problem = { judge, state: view, player: seat, actions, budget, seed: rng.randrange(1 << 30) };
    return this.#misjudged(yield* this.#bot.search(problem, rng));
  }

  /**
   * The action that seems best through noise. So it errs mostly between near equals, and never
   * misses a win or walks into a loss that it has seen.
   * @param {Candidate<Action>[]} candidates
   */
  #misjudged(candidates) {
    const open = candidates.map(({ value }) => value).filter(Number.isFinite);
    if (this.#skill === 1 || open.length < 2) return candidates[0].action;
    const [middle, lack, rng] = [meanOf(open), 1 - this.#skill, this.#rng];
    const spread = Math.sqrt(meanOf(open.map((value) => (value - middle) * (value - middle))));
    const blur = MOST_MISJUDGEMENT * lack * lack * spread;
    const seen = candidates.map(({ value }) => value + blur * 2 * (rng.random() + rng.random() + rng.random() - 1.5));
    return candidates[seen.indexOf(Math.max(...seen))].action;
  }

  /**
   * Whether another seat must act next. Alone, or choosing together, each action is a turn.
   * @param {State} view @param {number} seat @param {Action} action
   */
  #endsTurn(view, seat, action) {
    const game = this.#game;
    if (game.players === 1 || game.simultaneous(view)) return true;
    const after = game.apply(game.copy(view), seat, action, this.#rng);
    if (game.outcome(after)) return true;
    for (let other = 0; other < game.players; other++) {
      const options = other === seat ? [] : game.actions(after, other);
      if (options.length > 0 && !options.includes(WAIT)) return true;
    }
    return false;
  }
}

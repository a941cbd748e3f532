// The game's side of the protocol: it holds states for Kibitz, and answers its calls.

import { WAIT, defines, nameOf } from "./game.js";
import { ruleNumbers, setRuleNumbers } from "./numbers.js";
import { RandomGames, rollOut } from "./playouts.js";
import { Rng } from "./rng.js";
import { toData, toText } from "./values.js";

/** @import { Game } from "./game.js" */

const VERSION = 1;
const MOST_NAMES = 100_000;

const OPTIONAL = /** @type {const} */ ([
  ...["setup", "deal", "start", "redeal", "simultaneous", "stalled", "teams", "roles", "check"],
  ...["features", "progress", "solverMoves", "solverDistance", "tags", "events", "catalog"],
  ...["metrics", "show", "describe"],
]);

/** @template State, Action */
export class Answers {
  /**
   * The states, by their handles.
   * @type {Map<number, State>}
   */
  states = new Map();

  /**
   * The actions that Kibitz has been told of, by their names.
   * @type {Map<string, Action>}
   */
  #named = new Map();

  /** @param {Game<State, Action>} game */
  constructor(game) {
    this.game = game;
  }

  /** The first line. */
  hello() {
    const { game } = this;
    const own = OPTIONAL.filter((method) => defines(game, /** @type {any} */ (method)));
    const methods = own.map((method) => method.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`));
    methods.push("key", "snapshot", "rollout");
    if (game.copyable) methods.push("copy");
    if (game.copyable || !defines(game, "events")) methods.push("play");
    const { players, hidden } = game;
    return { protocol: "kibitz", version: VERSION, name: nameOf(game), methods, players, hidden, numbers: ruleNumbers(game) };
  }

  /**
   * The line that answers a batch of calls.
   * @param {any[]} calls
   */
  answer(calls) {
    const replies = calls.map((call) => {
      try {
        return { value: this.#valueOf(call) };
      } catch (error) {
        return { error: report(error) };
      }
    });
    return { replies };
  }

  /**
   * The action that has this name.
   * @param {State} state @param {number} seat @param {string} name
   */
  action(state, seat, name) {
    if (!this.#named.has(name)) this.#names(this.game.actions(state, seat));
    const action = this.#named.get(name);
    if (action === undefined) throw new Error(`Seat ${seat} has no action ${name}.`);
    return action;
  }

  /** @param {any} call */
  #valueOf(call) {
    const { game } = this;
    switch (call.call) {
      case "configure":
        setRuleNumbers(game, call.numbers);
        return game.players;
      case "catalog":
        return toData(game.catalog());
      case "free":
        for (const handle of call.states) this.states.delete(handle);
        return null;
      case "copy":
        this.#keep(call, game.copy(this.#state(call.from)));
        return null;
      case "deal": {
        const rng = Rng.fromWords(call.rng);
        return { deal: toData(game.deal(rng)), rng: rng.words() };
      }
      case "setup":
        return this.#draw(call, (rng) => game.setup(rng));
      case "start":
        return this.#draw(call, (rng) => game.start(call.deal, rng));
      case "redeal":
        return this.#draw(call, (rng) => game.redeal(this.#state(call.state), call.seat, rng));
      case "apply": {
        const state = this.#state(call.state);
        const action = this.action(state, call.seat, call.action);
        return this.#draw(call, (rng) => game.apply(state, call.seat, action, rng));
      }
      case "rollout": {
        /** @type {Rng[]} */
        const streams = call.rngs.map(Rng.fromWords);
        const [state, ticks] = rollOut(game, this.#state(call.state), call.ticks, streams);
        this.#keep(call, state);
        return { ticks, rngs: streams.map((rng) => rng.words()) };
      }
      case "play":
        return this.#play(call);
      case "look":
        return this.#look(this.#state(call.state), call.tags);
      default:
        return toData(this.#read(call, this.#state(call.state)));
    }
  }

  /** @param {any} call @param {State} state */
  #read({ call, seat, action, before }, state) {
    const { game } = this;
    switch (call) {
      case "solver_moves":
        return this.#names(game.solverMoves(state));
      case "solver_distance":
        return game.solverDistance(state);
      case "features":
      case "show":
        return game[/** @type {"show"} */ (call)](state, seat);
      case "describe":
        return game.describe(state, seat, this.action(state, seat, action));
      case "events":
        return game.events(this.#state(before), seat, this.action(this.#state(before), seat, action), state);
      case "stalled":
      case "teams":
      case "roles":
      case "check":
      case "key":
      case "snapshot":
      case "progress":
      case "metrics":
        return game[/** @type {"key"} */ (call)](state);
      default:
        throw new Error(`There is no call '${call}'.`);
    }
  }

  /** @param {State} state @param {boolean} tagged */
  #look(state, tagged) {
    const { game } = this;
    const outcome = game.outcome(state);
    if (outcome != null) return { outcome: toData(outcome) };
    if (this.#named.size > MOST_NAMES) this.#named.clear();
    const offers = Array.from({ length: game.players }, (_, seat) => game.actions(state, seat));
    const look = { actions: offers.map((offer) => this.#names(offer)), simultaneous: game.simultaneous(state) };
    if (!tagged) return look;
    const tags = offers.map((offer, seat) => offer.map((each) => (each === WAIT ? [] : game.tags(state, seat, each))));
    return { ...look, tags };
  }

  /** @param {readonly (Action | null)[]} actions */
  #names(actions) {
    if (!Array.isArray(actions)) throw new TypeError("actions() must return an array, if only an empty one.");
    return actions.map((action) => {
      if (action === WAIT) return null;
      const name = toText(action);
      this.#named.set(name, action);
      return name;
    });
  }

  /** @param {any} call */
  #play(call) {
    const games = new RandomGames(this.game, call.max_actions);
    try {
      games.play(call.seed, call.count, call.deals ?? []);
      return games.figures;
    } catch (error) {
      return { ...games.figures, error: report(error) };
    }
  }

  /** @param {any} call @param {(rng: Rng) => State} make */
  #draw(call, make) {
    const rng = Rng.fromWords(call.rng);
    this.#keep(call, make(rng));
    return rng.words();
  }

  /** @param {any} call @param {State} state */
  #keep(call, state) {
    if (state == null) throw new Error(`${call.call}() returned nothing. End every path of it with \`return state\`.`);
    this.states.set(call.state, state);
  }

  /** @param {number} handle */
  #state(handle) {
    const state = this.states.get(handle);
    if (state === undefined) throw new Error(`There is no state ${handle}.`);
    return state;
  }
}

/** @param {unknown} error */
function report(error) {
  return { message: String(error), trace: error instanceof Error ? error.stack : "" };
}

// Makes a boardgame.io game into a Kibitz one. Its own reducer runs every move.

import { deepCopy } from "./copying.js";
import { Game } from "./game.js";
import { Rng } from "./rng.js";
import { toData } from "./values.js";

/** @typedef {{ G: any, ctx: any, plugins: any, transients?: any }} Match boardgame.io's state. */
/** @typedef {{ move?: string, event?: string, args?: unknown }} Move */
/** @typedef {Move | { type: string, payload: { type: string, args?: unknown, playerID?: string | null } }} Listed */

/** @extends {Game<Match, Move>} */
export class BoardgameIo extends Game {
  /** What the game's `setup` is given. Its entries are rule numbers. @type {any} */
  setupData;

  #rules;
  #initialize;
  #reduce;
  #sift;
  #takesContext;

  /**
   * @param {any} rules The object that has `moves`.
   * @param {any} internal The module "boardgame.io/internal".
   * @param {{ sift?: boolean }} options With `sift`, each enumerated move is tried, and those that
   *   the game refuses are left out.
   */
  constructor(rules, internal, { sift = false } = {}) {
    super();
    this.#rules = internal.ProcessGameConfig({ ...rules, disableUndo: true });
    this.#initialize = internal.InitializeGame;
    this.#reduce = internal.CreateGameReducer({ game: this.#rules });
    this.#sift = sift;
    // From boardgame.io 0.50 on, playerView takes one object. Its default tells which version this is.
    this.#takesContext = internal.ProcessGameConfig({}).playerView({ G: "G" }) === "G";
    if (rules.playerView || rules.plugins?.some(hidesData)) this.hidden = true;
    this.players = Math.min(Math.max(2, rules.minPlayers ?? 2), rules.maxPlayers ?? Infinity);
  }

  /** What reports call the game. */
  toString() {
    return this.#rules.name === "default" ? this.constructor.name : this.#rules.name;
  }

  /**
   * The moves of a seat that is active. By default, what the game's `ai.enumerate` gives.
   * @param {any} G @param {any} ctx @param {string} playerID @returns {Listed[]}
   */
  enumerate(G, ctx, playerID) {
    if (!this.#rules.ai?.enumerate) throw new Error("The game has no ai.enumerate. Add enumerate(G, ctx, playerID).");
    return this.#rules.ai.enumerate(G, ctx, playerID);
  }

  /** @param {Rng} rng */
  setup(rng) {
    const options = { numPlayers: this.players, setupData: this.setupData };
    return withChance(rng, (seed) => this.#initialize({ game: { ...this.#rules, seed }, ...options }));
  }

  /** @param {Match} state @param {number} player */
  actions(state, player) {
    const { G, ctx } = state;
    const id = String(player);
    if (!this.#rules.flow.isPlayerActive(G, ctx, id)) return [];
    const moves = this.enumerate(G, ctx, id).flatMap((listed) => this.#movesIn(listed, id));
    return this.#sift ? moves.filter((move) => !this.#try(state, id, move, new Rng()).transients) : moves;
  }

  /** @param {Match} state @param {number} player @param {Move} action @param {Rng} rng */
  apply(state, player, action, rng) {
    const after = this.#try(state, String(player), action, rng);
    if (after.transients) {
      const refusal = `The game refused ${this.describe(state, player, action)} (${after.transients.error.type}).`;
      throw new Error(`${refusal} If enumerate lists such moves on purpose, pass { sift: true }.`);
    }
    return after;
  }

  /**
   * It knows a `gameover` that has `winner`, `winners`, `loser` or `draw`, or is the winner's ID.
   * @param {Match} state @returns {readonly number[] | null}
   */
  outcome({ ctx: { gameover } }) {
    if (gameover === undefined) return null;
    const ids = Array.from({ length: this.players }, (_, seat) => String(seat));
    if (gameover?.draw) return ids.map(() => 0.5);
    const named = [gameover?.winner ?? gameover?.winners ?? gameover?.loser ?? gameover].flat().map(String);
    if (!named.every((id) => ids.includes(id))) {
      throw new Error(`Who won is not clear from ${JSON.stringify(gameover)}. Add outcome(state).`);
    }
    const lost = gameover.winner === undefined && gameover.loser !== undefined;
    return ids.map((id) => (named.includes(id) === lost ? 0 : 1));
  }

  /**
   * A move makes a new state, and never changes the old one.
   * @param {Match} state
   */
  copy(state) {
    return state;
  }

  /** @param {Match} state */
  snapshot({ G, ctx, plugins: { random, events, log, ...others } }) {
    const plugins = Object.fromEntries(Object.entries(others).map(([name, { data }]) => [name, data]));
    return toData({ G, ctx, plugins });
  }

  /**
   * What `playerView` leaves of G. The data of the game's own plugins follows, as their views leave it.
   * @param {Match} state @param {number} player
   */
  show({ G, ctx, plugins }, player) {
    const game = this.#rules;
    const playerID = String(player);
    const seen = this.#takesContext ? game.playerView({ G, ctx, playerID }) : game.playerView(G, ctx, playerID);
    const lines = [JSON.stringify(toData(seen))];
    for (const { name, playerView } of game.plugins) {
      const { data } = plugins[name] ?? {};
      const part = playerView ? playerView({ G, ctx, game, data, playerID }) : data;
      if (part !== undefined) lines.push(`${name}: ${JSON.stringify(toData(part))}`);
    }
    if (!this.hidden) {
      // Kibitz takes what differs between two states that look alike for a secret, and ctx is none.
      const { turn, currentPlayer, phase, activePlayers, numMoves } = ctx;
      lines.push(`ctx: ${JSON.stringify({ turn, currentPlayer, numMoves, phase: phase ?? undefined, activePlayers: activePlayers ?? undefined })}`);
    }
    return lines.join("\n");
  }

  /** @param {Match} state @param {number} player @param {Move} action */
  describe(state, player, { move, event, args }) {
    return `${move ?? event}(${JSON.stringify(toData(args ?? [])).slice(1, -1)})`;
  }

  /**
   * An entry of `enumerate` in any form that boardgame.io's own bots take, as one move of this
   * player's. It gives none if it names another player.
   * @param {any} listed @param {string} playerID @returns {Move[]}
   */
  #movesIn(listed, playerID) {
    const { type, payload } = listed ?? {};
    if (String(payload?.playerID ?? playerID) !== playerID) return [];
    const kind = type === "MAKE_MOVE" ? "move" : type === "GAME_EVENT" ? "event" : "unknown";
    /** @type {Move} */
    const entry = payload ? { [kind]: payload.type, args: payload.args } : { ...listed };
    const { move, event, args } = entry;
    if (typeof move !== "string" && !this.#rules.flow.eventNames.includes(event)) {
      const forms = '{ move, args }, { event, args } with an event such as "endTurn", or a MAKE_MOVE or GAME_EVENT action';
      throw new TypeError(`enumerate listed ${JSON.stringify(listed)}. List ${forms}.`);
    }
    const name = typeof move === "string" ? { move } : { event };
    // A lone argument need not be in an array.
    return [args === undefined ? name : { ...name, args: args === null || Array.isArray(args) ? args : [args] }];
  }

  /** @param {Match} state @param {string} playerID @param {Move} action @param {Rng} rng */
  #try(state, playerID, { move, event, args }, rng) {
    const payload = { type: move ?? event, args: structuredClone(args), playerID };
    const action = { type: event ? "GAME_EVENT" : "MAKE_MOVE", payload };
    // The reducer leaves G alone, but counts moves in ctx in place, and plugins change their data so too.
    const own = { ...state, ...deepCopy({ ctx: state.ctx, plugins: state.plugins }, this) };
    return withChance(rng, (seed) => this.#reduce(seeded(own, seed), action));
  }
}

/**
 * Whether a plugin has a view that does more than pass its data on, as PluginPlayer's does by default.
 * @param {{ playerView?: (context: object) => unknown }} plugin
 */
function hidesData({ playerView }) {
  const data = {};
  try {
    return playerView !== undefined && playerView({ data, playerID: "0" }) !== data;
  } catch {
    return true;
  }
}

/**
 * boardgame.io keeps its generator in the state, where a bot could foresee the dice. So each step
 * gets a new seed from `rng`, which moves on only if the step drew anything. Many games call
 * Math.random instead, so during the step that draws from `rng` too.
 * @param {Rng} rng @param {(seed: string) => Match} step
 */
function withChance(rng, step) {
  const { random } = Math;
  Math.random = () => rng.random();
  try {
    const state = step(rng.words().join());
    if (state.plugins.random.data.prngstate) rng.random();
    return seeded(state, "");
  } finally {
    Math.random = random;
  }
}

/** @param {Match} state @param {string} seed @returns {Match} */
function seeded(state, seed) {
  return { ...state, plugins: { ...state.plugins, random: { data: { seed } } } };
}

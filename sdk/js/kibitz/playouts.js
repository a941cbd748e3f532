// Random play inside the engine, which saves Kibitz a round trip for every action.

import { WAIT, defines } from "./game.js";
import { CHANCE, FIRST_BOT, Rng, SEAT_ORDER } from "./rng.js";
import { OVER, Tick, randomSeats } from "./tick.js";
import { toData } from "./values.js";

/** @import { Game } from "./game.js" */

/**
 * Play on at random for at most so many ticks. Returns the state, and how many it played.
 * @template State, Action
 * @param {Game<State, Action>} game @param {State} state @param {number} most
 * @param {Rng[]} streams For chance, the seats' order and each seat.
 * @returns {[State, number]}
 */
export function rollOut(game, state, most, streams) {
  const tick = new Tick(game, streams[SEAT_ORDER]);
  const pick = randomSeats(streams.slice(FIRST_BOT));
  let ticks = 0;
  for (let count; ticks < most && (count = tick.open(state)) > 0; ticks++) {
    const acting = tick.poll(count, pick);
    for (let index = 0; index < acting; index++) {
      state = game.apply(state, tick.seats[index], tick.picks[index], streams[CHANCE]);
    }
  }
  return [state, ticks];
}

/** How often each tag came up, and in how many games. */
class TagCounts {
  /** @type {Map<string, { times: number, games: number, lastGame: number, lastDecision: number }>} */
  #counts = new Map();

  /**
   * Within one `decision`, unless that is 0, a tag counts once.
   * @param {readonly string[]} tags @param {number} game @param {number} decision
   */
  note(tags, game, decision) {
    if (!Array.isArray(tags)) throw new TypeError("tags() must return an array.");
    for (let index = 0; index < tags.length; index++) {
      let count = this.#counts.get(tags[index]);
      if (!count) this.#counts.set(tags[index], (count = { times: 0, games: 0, lastGame: -1, lastDecision: 0 }));
      if (decision !== 0 && count.lastDecision === decision) continue;
      count.lastDecision = decision;
      count.times++;
      if (count.lastGame !== game) count.games++;
      count.lastGame = game;
    }
  }

  toJSON() {
    return Object.fromEntries(Array.from(this.#counts, ([tag, { times, games }]) => [tag, [times, games]]));
  }
}

/**
 * Whole games, and the figures that a playtest keeps of them.
 * @template State, Action
 */
export class RandomGames {
  /** What the protocol's `play` returns. */
  figures = {
    lengths: /** @type {number[]} */ ([]),
    scores: /** @type {number[]} */ ([]),
    roles: /** @type {unknown[]} */ ([]),
    metrics: /** @type {unknown[]} */ ([]),
    offered: new TagCounts(),
    used: new TagCounts(),
    happened: new TagCounts(),
  };

  #decisions = 0;

  /** @param {Game<State, Action>} game @param {number} maxActions */
  constructor(game, maxActions) {
    this.game = game;
    this.maxActions = maxActions;
    this.streams = Array.from({ length: FIRST_BOT + game.players }, () => new Rng());
    this.tick = new Tick(game, this.streams[SEAT_ORDER]);
    this.pick = randomSeats(this.streams.slice(FIRST_BOT));
    this.hasTags = defines(game, "tags");
    this.hasEvents = defines(game, "events");
    this.hasRoles = defines(game, "roles");
    this.hasMetrics = defines(game, "metrics");
  }

  /**
   * Play the games of consecutive seeds, and stop at one that has no outcome.
   * @param {string} firstSeed @param {number} count @param {unknown[]} deals
   */
  play(firstSeed, count, deals) {
    const { game, streams } = this;
    const wide = BigInt.asUintN(64, BigInt(firstSeed));
    const [low, high] = [Number(wide & 0xffffffffn), Number(wide >> 32n)];
    for (let number = 0; number < count; number++) {
      const carry = low + number >= 2 ** 32 ? 1 : 0;
      for (let stream = 0; stream < streams.length; stream++) {
        streams[stream].reseed((low + number) | 0, (high + carry) | 0, stream);
      }
      const chance = streams[CHANCE];
      const state = deals.length ? game.start(structuredClone(deals[number % deals.length]), chance) : game.setup(chance);
      if (!this.#playOne(state, number)) return;
    }
  }

  /** @param {State} state @param {number} number */
  #playOne(state, number) {
    const { game, tick } = this;
    for (let length = 0; ; ) {
      game.check(state);
      const count = tick.open(state);
      if (this.hasTags && count > 0) this.#noteOffers(state, number);
      if (count <= 0 || length >= this.maxActions) {
        return this.#settle(state, count === OVER ? game.outcome(state) : game.stalled(state), length);
      }
      const acting = tick.poll(count, this.pick);
      state = this.#act(state, acting, number);
      length += acting;
    }
  }

  /** @param {State} state @param {number} number */
  #noteOffers(state, number) {
    for (let seat = 0; seat < this.game.players; seat++) {
      const decision = ++this.#decisions;
      for (const action of this.tick.offers[seat]) {
        if (action !== WAIT) this.figures.offered.note(this.game.tags(state, seat, action), number, decision);
      }
    }
  }

  /** @param {State} state @param {number} acting @param {number} number */
  #act(state, acting, number) {
    const { game, figures } = this;
    const { seats, picks } = this.tick;
    for (let index = 0; this.hasTags && index < acting; index++) {
      figures.used.note(game.tags(state, seats[index], picks[index]), number, 0);
    }
    for (let index = 0; index < acting; index++) {
      const before = this.hasEvents ? game.copy(state) : state;
      state = game.apply(state, seats[index], picks[index], this.streams[CHANCE]);
      if (this.hasEvents) {
        figures.happened.note(game.events(before, seats[index], picks[index], state).map(tagOf), number, 0);
      }
    }
    return state;
  }

  /** @param {State} state @param {readonly number[] | null} scores @param {number} length */
  #settle(state, scores, length) {
    const { game, figures } = this;
    if (scores?.length !== game.players || !scores.every(isScore)) return false;
    const roles = this.hasRoles ? game.roles(state) : null;
    if (this.hasRoles && roles?.length !== game.players) return false;
    if (this.hasMetrics) figures.metrics.push(toData(game.metrics(state)));
    if (roles) figures.roles.push(...roles);
    for (let seat = 0; seat < scores.length; seat++) figures.scores.push(scores[seat]);
    figures.lengths.push(length);
    return true;
  }
}

/** @param {readonly [number | null, string]} event */
function tagOf([, tag]) {
  return tag;
}

/** @param {unknown} score */
function isScore(score) {
  return (typeof score === "number" || typeof score === "boolean") && +score >= 0 && +score <= 1;
}

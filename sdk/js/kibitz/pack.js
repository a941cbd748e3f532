// Reads the packs of proved deals that `kibitz pack` writes.

import { setRuleNumbers } from "./numbers.js";
import { Rng } from "./rng.js";

/** @import { Game } from "./game.js" */

/**
 * @typedef {object} ProvedDeal
 * @property {number | string} id
 * @property {any} deal What the game's `start` takes.
 * @property {Record<string, unknown>} settings The rule numbers that differ from the game's.
 * @property {string[]} moves The texts of the actions that win it.
 * @property {string} difficulty "easy", "medium" or "hard".
 * @property {number} rating From 0 to 1, higher for harder.
 */

const VERSION = 1;

export class Pack {
  /** @param {string} text The whole file. */
  constructor(text) {
    /** @type {ProvedDeal[]} */
    this.deals = text.split("\n").flatMap((line, index) => (line.trim() ? [read(line, index + 1)] : []));
  }

  /**
   * One of the deals at random, or one of those of a difficulty.
   * @param {Rng} rng @param {string} [difficulty]
   */
  pick(rng, difficulty) {
    const fitting = this.deals.filter((each) => !difficulty || each.difficulty === difficulty);
    if (fitting.length === 0) throw new Error(`The pack has no ${difficulty ?? "such"} deal.`);
    return rng.choice(fitting);
  }

  /**
   * Give a new game the deal's rule numbers, and return its first state.
   * @template State @param {Game<State, any>} game @param {ProvedDeal} proved
   */
  static start(game, proved) {
    setRuleNumbers(game, proved.settings);
    return game.start(structuredClone(proved.deal), new Rng());
  }
}

/** @param {string} line @param {number} number @returns {ProvedDeal} */
function read(line, number) {
  let entry;
  try {
    entry = JSON.parse(line.trim());
  } catch {
    entry = null;
  }
  if (entry?.format !== "kibitz-pack" || entry.version !== VERSION) {
    throw new Error(`Line ${number} is not from a Kibitz pack of version ${VERSION}.`);
  }
  return entry;
}

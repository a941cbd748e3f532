// A learned bot's file: how it reads a game, the names of its inputs, and its weights.

import { nameOf } from "./game.js";
import { sizeOfWeights } from "./network.js";
import { isObject } from "./values.js";

/** @import { Game } from "./game.js" */

/** @typedef {[name: string, weight: number][]} NamedInputs */
/** @typedef {[number: number, weight: number][]} Inputs */

const FORMAT = "kibitz-bot";
const VERSION = 1;
const DAMAGED = "it is damaged. Write it again with `kibitz ship`";

/**
 * Whether a file is meant as a learned bot, even if it has been cut short.
 * @param {any} file Its text, or what JSON.parse makes of it.
 */
export function isBotFile(file) {
  return typeof file === "string" ? new RegExp(`"format"\\s*:\\s*"${FORMAT}"`).test(file) : file?.format === FORMAT;
}

export class BotFile {
  /** @type {Map<string, number>} */
  #numbers;

  /** @param {any} file Its text, or what JSON.parse makes of it. @param {Game<any, any>} game */
  constructor(file, game) {
    const data = typeof file === "string" ? orDamaged(() => JSON.parse(file.trim())) : file;
    if (data.version !== VERSION) {
      throw refusal(`it has version ${data.version}, and this SDK reads ${VERSION}. Copy in the SDK of the Kibitz that wrote it`);
    }
    if (!isWellFormed(data)) throw refusal(DAMAGED);
    if (data.game !== nameOf(game)) {
      const minified = `If a minifier has renamed your class, give it a toString() that returns "${data.game}"`;
      throw refusal(`it learned ${data.game}, not ${nameOf(game)}. Train one with \`kibitz learn\`. ${minified}`);
    }
    const { layout, inputs } = data;
    /** The skill of each level of difficulty, weakest first. @type {number[]} */
    this.levels = data.levels;
    /** It reads only what `show` gives its seat. */
    this.seesShow = layout.sees === "show";
    /** It tries each action on a copy of the state. */
    this.previews = layout.previews === true;
    /** The seat's number is an input. */
    this.tellsSeat = layout.tells_seat === true;
    /** Each seat has its own inputs for the state. */
    this.apart = layout.apart === true;
    /** What each part is, by its shape: its path, with `[]` for any item. @type {Map<string, string>} */
    this.kinds = new Map(Object.entries(layout.kinds));
    /** How large each number gets, by its shape. @type {Map<string, number>} */
    this.scales = new Map(Object.entries(layout.scales));
    /** The paths of the parts that `redeal` changes. @type {Set<string>} */
    this.secrets = new Set(layout.secrets);
    /** The network's rows, as little-endian 16-bit floats. */
    this.weights = orDamaged(() => bytesOf(data.weights));
    if (this.weights.length !== sizeOfWeights(inputs.length) || crc32(this.weights) !== data.checksum) throw refusal(DAMAGED);
    this.#numbers = new Map(inputs.map((/** @type {string} */ name, /** @type {number} */ number) => [name, number]));
  }

  /**
   * Those of the inputs that the bot has met in practice, by number. Their weights have 32 bits, as in Kibitz.
   * @param {NamedInputs} named @returns {Inputs}
   */
  numbered(named, factor = 1) {
    /** @type {Inputs} */
    const inputs = [];
    for (const [name, weight] of named) {
      const number = this.#numbers.get(name);
      if (number !== undefined && weight) inputs.push([number, Math.fround(weight * factor)]);
    }
    return inputs;
  }
}

/** @param {any} data */
function isWellFormed({ game, levels, layout, inputs, weights }) {
  /** @param {unknown} items @param {(item: any) => boolean} fits */
  const all = (items, fits) => Array.isArray(items) && items.every(fits);
  /** @param {unknown} value */
  const isText = (value) => typeof value === "string";
  const { sees, kinds, scales, secrets } = layout ?? {};
  return (
    [[game, weights], inputs, secrets, isObject(kinds) && Object.values(kinds)].every((texts) => all(texts, isText)) &&
    ["state", "show"].includes(sees) &&
    all(levels, (skill) => Number.isFinite(skill) && skill >= 0 && skill <= 1) &&
    all(isObject(scales) && Object.values(scales), (scale) => Number.isFinite(scale) && scale > 0)
  );
}

/** @param {string} base64 */
function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  const table = Int32Array.from({ length: 256 }, (_, entry) => {
    for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? 0xedb88320 : 0);
    return entry;
  });
  let sum = -1;
  for (let at = 0; at < bytes.length; at++) sum = (sum >>> 8) ^ table[(sum ^ bytes[at]) & 255];
  return ~sum >>> 0;
}

/** @template T @param {() => T} read */
function orDamaged(read) {
  try {
    return read();
  } catch {
    throw refusal(DAMAGED);
  }
}

/** @param {string} problem */
function refusal(problem) {
  return new Error(`Cannot use this learned bot: ${problem}.`);
}

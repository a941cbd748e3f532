// Turns JSON data into a learned bot's inputs: named numbers, such as `sides[me].hand[]=Fireball` with weight 1.

import { isObject } from "./values.js";

/** @import { BotFile, Inputs, NamedInputs } from "./bot-file.js" */
/** @import { Sums } from "./network.js" */

/** @typedef {{ file: BotFile, seat: number, players: number }} Reader Who reads the data. */

export const USUAL_SCALE = 10;

/** A list of more cells than this is a board. */
const LONG_LIST = 8;
const DEEPEST = 10;
const MOST_ITEMS = 500;
const LONGEST_TEXT = 80;
const EXACT = 12;
const EXACT_IN_LISTS = 255;
const LARGEST = 3;
const BITS = 128;

/** What `redeal` has drawn is a fair guess, but a noisy one. */
const SECRET_WEIGHT = 0.25;

/**
 * A number's size, and the two nearest marks on a ruler on which 3 is far from 4, but 90 near 100.
 * @param {string} path @param {number} number @param {number} scale @returns {NamedInputs}
 */
export function numberInputs(path, number, scale) {
  if (!(Math.abs(number) < 1e300)) return [];
  /** @type {NamedInputs} */
  const inputs = [[path, Math.max(-LARGEST, Math.min(number / scale, LARGEST))]];
  if (Number.isInteger(number) && Math.abs(number) <= EXACT) inputs.push([`${path}=${number}`, 1]);
  const spot = Math.sign(number) * 2 * Math.log2(1 + Math.abs(number));
  const mark = Math.floor(spot);
  inputs.push([`${path}~${mark}`, mark + 1 - spot], [`${path}~${mark + 1}`, spot - mark]);
  return inputs;
}

/** One path into the data as one seat sees it. That seat is `me`, and the next `me+1`. */
export class Place {
  #reader;
  #path;
  #shape;
  #kind;
  /** @type {number} */
  #depth;
  /** @type {number} */
  #weight;
  /** It is in a pile or on a board, where a number is as likely a name as an amount. */
  #isItem = false;
  /** How many cells the board has on which it lies. */
  #cellsAround = 1;
  /** @type {Map<string, Place>} */
  #fields = new Map();
  /** @type {Place[]} */
  #cells = [];
  /** The places of a pile's size, of any of its items, and of its last. @type {Place[] | undefined} */
  #pile;
  /** The inputs of each plain value that it has held. @type {Map<unknown, Inputs>} */
  #known = new Map();

  /** @param {Reader} reader @param {string} path @param {string} shape @param {Place} [above] */
  constructor(reader, path = "", shape = "", above) {
    const { file } = (this.#reader = reader);
    this.#path = path;
    this.#shape = shape;
    this.#kind = file.kinds.get(shape);
    this.#depth = above ? above.#depth + 1 : 0;
    this.#weight = above ? above.#weight : 1;
    // Without previews it practised on true states, and so was not let look at secrets.
    if (file.secrets.has(path)) this.#weight = file.previews ? SECRET_WEIGHT : 0;
    if (this.#kind === "ignored" || this.#depth > DEEPEST) this.#weight = 0;
    if (!above && file.apart) this.#fields.set("state", this.#below(`state of ${reader.seat}`, "state"));
  }

  /**
   * Add the inputs of all that a value holds.
   * @param {any} value @param {Sums} sums
   */
  walk(value, sums) {
    if (!this.#weight) return;
    if (!isObject(value)) {
      for (const [number, weight] of this.inputsOf(value)) sums.set(number, (sums.get(number) ?? 0) + weight);
    } else if (Array.isArray(value)) {
      if (this.#kind === "by seat" || this.#kind === "cells") this.#walkCells(value, sums);
      else this.#walkPile(value, sums);
    } else if (this.#kind === "by seat") {
      const entries = Object.entries(value).sort(([one], [other]) => one.length - other.length || (one < other ? -1 : 1));
      this.#walkCells(entries.map(([, item]) => item), sums);
    } else {
      for (const [name, item] of Object.entries(value)) this.field(name).walk(item, sums);
    }
  }

  /** @param {string} name */
  field(name) {
    let place = this.#fields.get(name);
    if (!place) {
      const step = (this.#path ? "." : "") + name.replace(/[=~&]/g, "_"); // these end the path in an input's name
      this.#fields.set(name, (place = this.#below(step, step)));
    }
    return place;
  }

  /** @param {string | number | boolean | null} value */
  inputsOf(value) {
    let inputs = this.#known.get(value);
    if (!inputs) {
      const named = value === null ? [] : typeof value === "string" ? this.#textInputs(value) : this.#numberInputs(Number(value));
      // Each cell of a board counts for less, or the board would drown all else.
      inputs = this.#reader.file.numbered(named, this.#weight * Math.sqrt(Math.min(1, LONG_LIST / this.#cellsAround)));
      this.#known.set(value, inputs);
    }
    return inputs;
  }

  /** @param {unknown[]} items @param {Sums} sums */
  #walkCells(items, sums) {
    for (let index = 0; index < Math.min(items.length, MOST_ITEMS); index++) {
      (this.#cells[index] ??= this.#cell(index)).walk(items[index], sums);
    }
  }

  /** @param {number} index */
  #cell(index) {
    const place = this.#below(`[${this.#kind === "by seat" ? this.#seatName(index) : index}]`, "[]");
    place.#cellsAround = this.#cellsAround * (this.#reader.file.scales.get(`${this.#shape}#`) ?? 1);
    place.#isItem = this.#kind === "cells" && place.#cellsAround > LONG_LIST;
    return place;
  }

  /**
   * How many it holds, each wherever it lies, and which is the last if all are plain.
   * @param {unknown[]} items @param {Sums} sums
   */
  #walkPile(items, sums) {
    if (items.length === 0) return;
    const [size, any, last] = (this.#pile ??= [this.#below("#", "#"), this.#below("[]", "[]"), this.#below("[last]", "[]")]);
    any.#isItem = last.#isItem = true;
    size.walk(items.length, sums);
    const kept = items.slice(-MOST_ITEMS);
    for (const item of kept) any.walk(item, sums);
    if (!kept.some(isObject)) last.walk(kept[kept.length - 1], sums);
  }

  /** @param {string} step @param {string} shapeStep */
  #below(step, shapeStep) {
    return new Place(this.#reader, this.#path + step, this.#shape + shapeStep, this);
  }

  /** @param {string} text @returns {NamedInputs} */
  #textInputs(text) {
    return text ? [[`${this.#path}=${[...text].slice(0, LONGEST_TEXT).join("")}${this.#forSeat()}`, 1]] : [];
  }

  /** @param {number} number @returns {NamedInputs} */
  #numberInputs(number) {
    const [path, { file, players }, isWhole] = [this.#path, this.#reader, Number.isInteger(number)];
    if (this.#kind === "seat" && isWhole && number >= 0 && number < players) return [[`${path}=${this.#seatName(number)}`, 1]];
    if (this.#kind === "bits" && isWhole) {
      const bits = BigInt(Math.abs(number) < 1e21 ? String(number) : number); // Kibitz read the digits that JSON gave it
      return Array.from({ length: BITS }, (_, bit) => [`${path}&${bit}`, 0.5 * Number((bits >> BigInt(bit)) & 1n)]);
    }
    if (this.#isItem && isWhole && Math.abs(number) <= EXACT_IN_LISTS) return [[`${path}=${number}${this.#forSeat()}`, 1]];
    return number ? numberInputs(path, number, file.scales.get(this.#shape) ?? USUAL_SCALE) : [];
  }

  /** Who owns a mark on a board is not known, so each seat has learned it apart. */
  #forSeat() {
    const { seat, players } = this.#reader;
    return this.#cellsAround > LONG_LIST && players > 1 ? ` for ${seat}` : "";
  }

  /** @param {number} other */
  #seatName(other) {
    const { seat, players } = this.#reader;
    const after = (other - seat + players) % players;
    return after ? `me+${after}` : "me";
  }
}

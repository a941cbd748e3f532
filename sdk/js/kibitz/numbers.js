// A game's rule numbers, by the dotted names that `--set` takes.

/** @import { Game } from "./game.js" */

const DEEPEST = 4;
const NOT_NUMBERS = new Set(["hidden", "copyable"]);

/**
 * Every rule number. A field whose name begins with an underscore is none.
 * @param {Game<any, any>} game @returns {Record<string, unknown>}
 */
export function ruleNumbers(game) {
  return Object.fromEntries(Array.from(places(game), ([name, holder, key]) => [name, holder[key]]));
}

/**
 * Change rule numbers, as a pack's `settings` asks.
 * @param {Game<any, any>} game @param {Record<string, unknown>} numbers
 */
export function setRuleNumbers(game, numbers) {
  const left = new Map(Object.entries(numbers));
  for (const [name, holder, key] of places(game)) {
    if (!left.has(name)) continue;
    const value = like(holder[key], left.get(name));
    if (JSON.stringify(value) !== JSON.stringify(holder[key])) holder[key] = value;
    left.delete(name);
  }
  for (const name of left.keys()) throw new Error(`The game has no rule number '${name}'.`);
}

/**
 * A pack may hold a value as the text that was typed for it.
 * @param {unknown} old @param {unknown} value @returns {unknown}
 */
function like(old, value) {
  if (typeof value !== "string" || typeof old === "string") return value;
  if (Array.isArray(old)) return (value.match(/[^,;\s()[\]][^,;()[\]]*/g) ?? []).map((item) => like(old[0], item.trim()));
  return typeof old === "boolean" ? /^(true|yes|y|1)$/i.test(value) : Number(value);
}

/** @param {unknown} value */
function isPlain(value) {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

/**
 * Each rule number's name, the object that holds it, and its key there.
 * @param {any} holder @returns {Generator<[string, any, string]>}
 */
function* places(holder, prefix = "", depth = 1) {
  for (const [key, value] of Object.entries(holder)) {
    if (key.startsWith("_") || (depth === 1 && NOT_NUMBERS.has(key))) continue;
    if (isPlain(value) || (Array.isArray(value) && value.length > 0 && value.every(isPlain))) {
      yield [prefix + key, holder, key];
    } else if (typeof value === "object" && value !== null && depth < DEEPEST) {
      if (!ArrayBuffer.isView(value)) yield* places(value, `${prefix}${key}.`, depth + 1);
    }
  }
}

// Copies of states, for games that do not say how.

import { isListeners, isObject, requireOpen } from "./values.js";

/** @type {WeakMap<object, Set<unknown>>} */
const definitionsByHolder = new WeakMap();

/** Frozen objects that hold only frozen ones. @type {WeakSet<object>} */
const constants = new WeakSet();

/**
 * A copy in which parts keep their classes, and refer to each other as the original's do. No setter
 * runs, and listeners are left out. Definitions stay the same objects: frozen objects, all that the
 * game's fields hold, and all that a class's static fields hold under a name in capitals.
 * @template T @param {T} state @param {object} game @returns {T}
 */
export function deepCopy(state, game) {
  const opened = new Set([state]);
  for (;;) {
    const copier = new Copier(state, game, opened);
    const copy = copier.copy(state);
    // A frozen record that refers to a part of the state is no definition.
    const more = [...copier.frozen].filter((each) => [...within(each)].some((part) => copier.copies.has(part)));
    if (more.length === 0) return copy;
    for (const each of more) opened.add(/** @type {T} */ (each));
  }
}

class Copier {
  /** @type {Map<unknown, any>} */
  copies = new Map();

  /** The frozen objects that it left as they are, though they hold others that are not. @type {Set<object>} */
  frozen = new Set();

  /** @param {unknown} state @param {object} game @param {Set<unknown>} opened Frozen objects to copy all the same. */
  constructor(state, game, opened) {
    this.state = state;
    this.opened = opened;
    this.definitions = definitionsIn(game, state, () => [game, game.constructor].flatMap(Object.values));
    this.game = game;
  }

  /** @param {any} value @returns {any} */
  copy(value) {
    if (!isObject(value)) return value;
    if (this.copies.has(value)) return this.copies.get(value);
    if (this.#isDefinition(value)) return value;
    const native = ArrayBuffer.isView(value) || [Date, RegExp, ArrayBuffer].some((kind) => value instanceof kind);
    const copy = native ? structuredClone(value) : emptyLike(value);
    if (Object.getPrototypeOf(copy) !== Object.getPrototypeOf(value)) Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
    this.copies.set(value, copy);
    if (native) return copy;
    if (value instanceof Map) for (const [key, item] of value) Map.prototype.set.call(copy, this.copy(key), this.copy(item));
    if (value instanceof Set) for (const item of value) Set.prototype.add.call(copy, this.copy(item));
    this.#copyProperties(value, copy);
    return Object.isFrozen(value) ? Object.freeze(copy) : copy;
  }

  /** @param {any} value @param {any} copy */
  #copyProperties(value, copy) {
    if (value.constructor === Array && Object.keys(value).length === value.length) {
      for (const item of value) copy.push(this.copy(item));
      return;
    }
    for (const name of Reflect.ownKeys(value)) {
      // Only an EventTarget comes with symbols of its own, and its listeners are under those.
      if (typeof name === "symbol" && Object.hasOwn(copy, name)) continue;
      const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(value, name));
      if ("value" in property) {
        property.value = isListeners(value, name) ? withoutListeners(property.value) : this.copy(property.value);
      }
      if (property.writable && property.enumerable && !(name in copy)) copy[name] = property.value;
      else Object.defineProperty(copy, name, property);
    }
  }

  /** @param {object} value */
  #isDefinition(value) {
    if (value === this.game || this.definitions.has(value) || isConstant(value)) return true;
    const kind = Object.getPrototypeOf(value)?.constructor;
    if (kind && kind !== Object && kind !== Array && definitionsIn(kind, this.state, () => capitals(kind)).has(value)) return true;
    // A frozen array is the usual way to fix who the players are, and they change.
    if (!Object.isFrozen(value) || Array.isArray(value) || isCollection(value) || this.opened.has(value)) return false;
    this.frozen.add(value);
    return true;
  }
}

/** Freezing these does not fix what they hold. @param {object} value */
function isCollection(value) {
  return value instanceof Map || value instanceof Set || value instanceof Date;
}

/** @param {object} value */
function isConstant(value) {
  if (!Object.isFrozen(value)) return false;
  if (constants.has(value)) return true;
  const fixed = [...within(value)].every((part) => Object.isFrozen(part) && !isCollection(part));
  if (fixed) constants.add(value);
  return fixed;
}

/** @param {object} value */
function emptyLike(value) {
  if (Array.isArray(value)) return [];
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  requireOpen(value, "copy(state)");
  return value instanceof EventTarget ? new EventTarget() : Object.create(Object.getPrototypeOf(value));
}

/** The same arrays, sets and tables, with no function in them. @param {any} value @returns {any} */
function withoutListeners(value) {
  if (!isObject(value)) return 0;
  if (Array.isArray(value) || value instanceof Set) return emptyLike(value);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const kept = entries.filter(([, item]) => Array.isArray(item) || item instanceof Set).map(([name, item]) => [name, emptyLike(item)]);
  if (value instanceof Map) return new Map(/** @type {[unknown, unknown][]} */ (kept));
  return Object.getPrototypeOf(value) === Object.prototype ? Object.fromEntries(kept) : emptyLike(value);
}

/** The object and every object inside it. @param {unknown} value */
function within(value) {
  const parts = new Set(isObject(value) ? [value] : []);
  for (const part of parts) {
    if (ArrayBuffer.isView(part)) continue;
    const inner = part instanceof Map ? [...part].flat() : part instanceof Set ? part : Object.values(part);
    for (const item of inner) if (isObject(item)) parts.add(item);
  }
  return parts;
}

/**
 * The objects in a holder's values. One that leads to the state holds things that change, and is left out.
 * @param {object} holder @param {unknown} state @param {() => unknown[]} values
 */
function definitionsIn(holder, state, values) {
  let found = definitionsByHolder.get(holder);
  if (!found) {
    const groups = values().map(within).filter((parts) => !parts.has(/** @type {object} */ (state)));
    found = new Set(groups.flatMap((parts) => [...parts]).filter((part) => !(Symbol.iterator in part)));
    definitionsByHolder.set(holder, found);
  }
  return found;
}

/** The values of the static fields that a class and its ancestors name in capitals. @param {any} kind @returns {unknown[]} */
function capitals(kind) {
  if (typeof kind !== "function") return [];
  const own = Object.entries(kind).filter(([name]) => name === name.toUpperCase());
  return [...own.map(([, value]) => value), ...capitals(Object.getPrototypeOf(kind))];
}

// Copies of states, and states as JSON data, for games that do not say how.

/**
 * A copy that shares nothing changeable. It keeps classes, and parts that refer to each other.
 * @template T @param {T} value @param {Map<unknown, any>} copies @returns {T}
 */
export function deepCopy(value, copies = new Map()) {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (ArrayBuffer.isView(value) || value instanceof Date) return structuredClone(value);
  /** @type {any} */
  const copy = emptyLike(value);
  copies.set(value, copy);
  if (Array.isArray(value)) {
    for (const item of value) copy.push(deepCopy(item, copies));
  } else if (value instanceof Map) {
    for (const [key, item] of value) copy.set(deepCopy(key, copies), deepCopy(item, copies));
  } else if (value instanceof Set) {
    for (const item of value) copy.add(deepCopy(item, copies));
  } else {
    for (const [name, item] of Object.entries(value)) copy[name] = deepCopy(item, copies);
  }
  return copy;
}

/** @param {object} value */
function emptyLike(value) {
  if (Array.isArray(value)) return [];
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  requireOpen(value, "copy(state)");
  return Object.create(Object.getPrototypeOf(value));
}

/** @type {WeakSet<object>} */
const openClasses = new WeakSet([Object.prototype, Array.prototype]);

/**
 * Nothing can list #private fields, and a copy or a key that missed them would be wrong.
 * @param {object} value @param {string} method
 */
function requireOpen(value, method) {
  const own = Object.getPrototypeOf(value);
  if (own === null || openClasses.has(own)) return;
  for (let kind = own; kind; kind = Object.getPrototypeOf(kind)) {
    if (/\bthis\.#\w+\b(?!\()/.test(String(kind.constructor))) {
      throw new TypeError(`${kind.constructor.name} has #private fields, which Kibitz cannot see. Add ${method}.`);
    }
  }
  openClasses.add(own);
}

/**
 * All that a value holds, as JSON data. A part that holds one of its holders names it by depth.
 * @param {unknown} value @param {unknown[]} holders @returns {unknown}
 */
export function toData(value, holders = []) {
  if (typeof value === "function") return value.name;
  if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return value.getTime();
  if (holders.includes(value)) return `(holder ${holders.indexOf(value)})`;
  requireOpen(value, "snapshot(state)");
  holders.push(value);
  const data =
    Symbol.iterator in value
      ? Array.from(/** @type {Iterable<unknown>} */ (value), (item) => toData(item, holders))
      : Object.fromEntries(Object.entries(value).map(([name, item]) => [name, toData(item, holders)]));
  holders.pop();
  return data;
}

/**
 * A string as it is, and anything else as JSON.
 * @param {unknown} value
 */
export function toText(value) {
  return typeof value === "string" ? value : JSON.stringify(toData(value));
}

// States as JSON data and as keys, for games that do not say how.

const LISTENERS = /^_?(event)?(listeners|subscribers|observers)$/i;

/** @param {unknown} value @returns {value is object} */
export function isObject(value) {
  return typeof value === "object" && value !== null;
}

/**
 * Whether a property holds those who listen to an object, and so is no part of a state: an
 * EventEmitter's table, or functions under a name such as `listeners`.
 * @param {any} holder @param {string | symbol} name
 */
export function isListeners(holder, name) {
  if (name === "_events" || name === "_eventsCount") return typeof holder.emit === "function";
  return typeof name === "string" && LISTENERS.test(name) && isObject(holder[name]) && holdsOnlyFunctions(holder[name]);
}

/** @param {any} value @returns {boolean} */
function holdsOnlyFunctions(value, depth = 0) {
  if (!isObject(value) || depth > 1) return typeof value === "function";
  const items = value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
  return items.every((item) => holdsOnlyFunctions(item, depth + 1));
}

/** An object's properties, with null for its listeners. @param {object} value @returns {[string, unknown][]} */
function entriesOf(value) {
  return Object.entries(value).map(([name, item]) => [name, isListeners(value, name) ? null : item]);
}

/** @type {WeakSet<object>} */
const openClasses = new WeakSet([Object.prototype, Array.prototype]);

/**
 * Nothing can list #private fields, and a copy or a key that missed them would be wrong.
 * @param {object} value @param {string} method
 */
export function requireOpen(value, method) {
  const own = Object.getPrototypeOf(value);
  if (own === null || openClasses.has(own)) return;
  for (let kind = own; kind && kind !== EventTarget.prototype; kind = Object.getPrototypeOf(kind)) {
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
      : Object.fromEntries(entriesOf(value).map(([name, item]) => [name, toData(item, holders)]));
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

/**
 * A default key. Unlike JSON, it tells apart all that can play differently: types, classes, and one
 * part held twice from two that are equal.
 * @param {any} value @param {Map<object, number>} parts @returns {string}
 */
export function toKey(value, parts = new Map()) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return typeof value === "function" ? `${value.name}()` : String(value);
  if (parts.has(value)) return `#${parts.get(value)}`;
  parts.set(value, parts.size);
  requireOpen(value, "snapshot(state)");
  /** @type {unknown[]} */
  const items = value instanceof Date ? [value.getTime()] : value instanceof Map ? [...value].flat() : Symbol.iterator in value ? [...value] : [];
  const plain = value.constructor === Array || ArrayBuffer.isView(value);
  const texts = [...items, ...(plain ? [] : entriesOf(value).flat())].map((item) => toKey(item, parts));
  return `${plain ? "" : value.constructor?.name}[${texts}]`;
}

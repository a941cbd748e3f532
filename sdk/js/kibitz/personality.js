// A personality file: its search, its curves and its strategies.

const VERSION = 1;
const SCALE = 20;

/** @typedef {Map<string, number[]>} Curves Values at even steps from a game's start to its end. */
/** @typedef {{ weights: Curves, prospects: Curves, lean: number }} Strategy */

const BUDGETS = { nodes: 0, depth: 0, seconds: 0, skill: 1 };
const LOOKING = { ...BUDGETS, samples: 12, redeals: 6, enough: 0 };

/**
 * Each search's options, with their defaults. A budget of 0 sets no limit.
 * @type {Map<string, Record<string, number>>}
 */
const SEARCHES = new Map(
  Object.entries({
    greedy: LOOKING,
    beam: { ...LOOKING, width: 4 },
    alphabeta: LOOKING,
    mcts: { ...BUDGETS, sims: 0, exploration: 0.7, rollout: 2 },
  }),
);

export class Personality {
  /** @param {any} file The text of a JSON personality file, or what JSON.parse makes of it. */
  constructor(file) {
    const data = typeof file === "string" ? parse(file) : file;
    const { version = VERSION, name, search = "beam", ...rest } = table(data, "it");
    if (version !== VERSION) throw refusal(`it has version ${version}, and this SDK reads ${VERSION}`);
    const { weights, strategies = {}, levels = [], ...scalars } = rest;
    const { rivalry, scale, margin, patience } = numbers(scalars, { rivalry: 1, scale: SCALE, margin: 0, patience: 3 });
    this.rivalry = rivalry;
    this.scale = scale;
    this.margin = margin;
    this.patience = patience;
    /** Null gives every feature a weight of 1. */
    this.weights = weights === undefined ? null : curves(weights);
    /** @type {Map<string, Strategy>} */
    this.strategies = new Map();
    for (const [title, entries] of Object.entries(table(strategies, "strategies"))) {
      const { weights = {}, prospects = {}, ...others } = table(entries, title);
      const { lean } = numbers(others, { lean: 0 });
      this.strategies.set(title, { weights: curves(weights), prospects: curves(prospects), lean });
    }
    /** The skill of each level of difficulty, weakest first. */
    this.levels = [levels].flat().map((skill) => number(skill, "levels"));
    const [kind, listed = ""] = String(search).split(":");
    this.search = kind;
    this.options = optionsOf(kind, listed);
  }

  /** Whether it says anything about how to judge a position. */
  get hasTaste() {
    return this.weights !== null || this.strategies.size > 0 || this.rivalry !== 1 || this.scale !== SCALE;
  }

  /**
   * Each named feature's weight, with this strategy and at this point of the game.
   * @param {string | null} strategy @param {number} progress
   */
  weightsAt(strategy, progress) {
    const own = strategy === null ? undefined : this.strategies.get(strategy)?.weights;
    const all = [...(this.weights ?? []), ...(own ?? [])];
    return new Map(all.map(([name, curve]) => [name, at(curve, progress)]));
  }

  /**
   * The strategy to follow next. Another must lead by the margin, and this one have had its turns.
   * @param {string | null} old @param {number} turns
   * @param {Record<string, number>} features @param {number} progress
   */
  reconsider(old, turns, features, progress) {
    let [best, most, kept] = [old, -Infinity, -Infinity];
    for (const [title, { lean, prospects }] of this.strategies) {
      let total = lean;
      for (const [name, curve] of prospects) total += at(curve, progress) * (features[name] ?? 0);
      if (total > most) [best, most] = [title, total];
      if (title === old) kept = total;
    }
    return old === null || (most - kept > this.margin && turns >= this.patience) ? best : old;
  }
}

/** @param {number[]} curve @param {number} progress */
function at(curve, progress) {
  const last = curve.length - 1;
  const place = Math.min(Math.max(progress, 0), 1) * last;
  const before = Math.floor(place);
  return curve[before] + (curve[Math.min(before + 1, last)] - curve[before]) * (place - before);
}

/** @param {string} kind @param {string} listed */
function optionsOf(kind, listed) {
  const defaults = SEARCHES.get(kind);
  if (!defaults) throw refusal(`there is no search called '${kind}'`);
  const pairs = listed.split(",").map((entry) => entry.split("=").map((part) => part.trim()));
  const given = pairs.filter(([name, text]) => name && text?.toLowerCase() !== "none");
  const options = numbers(Object.fromEntries(given.map(([name, text]) => [name, Number(text || NaN)])), defaults);
  for (const [name] of given) {
    const mayBeZero = ["skill", "exploration", "rollout"].includes(name);
    if (options[name] < 0 || (options[name] === 0 && !mayBeZero) || options.skill > 1) {
      throw refusal(`${name} cannot be ${options[name]}`);
    }
  }
  return options;
}

/** @param {Record<string, unknown>} given @param {Record<string, number>} defaults */
function numbers(given, defaults) {
  const all = { ...defaults };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, name)) throw refusal(`there is no '${name}' here`);
    all[name] = number(value, name);
  }
  return all;
}

/** @param {unknown} weights @returns {Curves} */
function curves(weights) {
  const read = new Map();
  for (const [name, value] of Object.entries(table(weights, "a list of weights"))) {
    const points = Array.isArray(value) && value.length > 0 ? value : [value];
    read.set(name, points.map((point) => number(point, name)));
  }
  return read;
}

/** @param {unknown} value @param {string} name */
function number(value, name) {
  if (typeof value !== "number" || !Number.isFinite(value)) throw refusal(`${name} must be a number`);
  return value;
}

/** @param {unknown} value @param {string} name @returns {Record<string, any>} */
function table(value, name) {
  if (typeof value !== "object" || !value || Array.isArray(value)) throw refusal(`${name} must be an object`);
  return value;
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw refusal("it is not JSON");
  }
}

/** @param {string} problem */
function refusal(problem) {
  return new Error(`Cannot use this personality: ${problem}. Write it with \`kibitz ship\`.`);
}

// The source of all chance: xoshiro128**, with the same streams as Python's `kibitz.Rng`.

/** The streams of one game's seed. Seat n's bot has stream FIRST_BOT + n. */
export const CHANCE = 0;
export const SEAT_ORDER = 1;
export const FIRST_BOT = 2;

const WORD = 2 ** 32;

/**
 * Scramble the low 32 bits of a number, one to one.
 * @param {number} word
 */
export function mix(word) {
  word = (word + 0x9e3779b9) | 0;
  word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
  return word ^ (word >>> 15);
}

export class Rng {
  // A typed array, because engines box numbers of more than 31 bits in ordinary fields.
  #words = new Int32Array(4);

  /**
   * @param {number | bigint | string} seed Only its low 64 bits count. Past 2^53, use no number.
   * @param {number} stream Which of the seed's independent generators this is.
   */
  constructor(seed = 0, stream = CHANCE) {
    const wide = BigInt.asUintN(64, BigInt(seed));
    this.reseed(Number(wide & 0xffffffffn), Number(wide >> 32n), stream);
  }

  /**
   * A generator that goes on from the given state.
   * @param {readonly number[]} words
   */
  static fromWords(words) {
    const rng = new Rng();
    rng.#words.set(words);
    return rng;
  }

  /** The whole state, as four 32-bit numbers. */
  words() {
    return Array.from(this.#words, (word) => word >>> 0);
  }

  /**
   * Start again from the two halves of a seed.
   * @param {number} low @param {number} high @param {number} stream
   */
  reseed(low, high, stream) {
    const words = this.#words;
    words[2] = mix(low);
    words[3] = mix(words[2] ^ high);
    words[0] = mix(words[3] ^ stream);
    words[1] = mix(words[0]);
  }

  /** A number from 0 up to, but not including, 1. */
  random() {
    return ((this.#next() >>> 5) * 2 ** 26 + (this.#next() >>> 6)) / 2 ** 53;
  }

  /**
   * A whole number from 0 up to, but not including, `count`.
   * @param {number} count
   */
  randrange(count) {
    if (!(count > 0 && count < 2 ** 31)) return this.#belowWide(count);
    for (;;) {
      const word = this.#next();
      const low = Math.imul(word, count) >>> 0;
      // The product may be rounded, but by far less than the 2^32 that it is divided by.
      if (low >= count || low >= WORD % count) return (((word >>> 0) * count - low) / WORD + 0.5) | 0;
    }
  }

  /**
   * A whole number from `low` to `high`, both included.
   * @param {number} low @param {number} high
   */
  randint(low, high) {
    return low + this.randrange(high - low + 1);
  }

  /**
   * One of the items.
   * @template T @param {readonly T[]} items
   */
  choice(items) {
    return items[this.randrange(items.length)];
  }

  /**
   * `count` items, which may repeat, each drawn in proportion to its weight.
   * @template T @param {readonly T[]} items @param {readonly number[] | null} weights
   */
  choices(items, weights = null, count = 1) {
    if (!weights) return Array.from({ length: count }, () => this.choice(items));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    if (weights.length !== items.length || !(total > 0) || weights.some((weight) => weight < 0)) {
      throw new RangeError("choices() needs one weight an item, none below 0 and one above 0");
    }
    return Array.from({ length: count }, () => items[this.#weighted(weights, total)]);
  }

  /**
   * Put the items in a random order, in place.
   * @param {unknown[]} items
   */
  shuffle(items) {
    for (let last = items.length - 1; last > 0; last--) swap(items, last, this.randrange(last + 1));
  }

  /**
   * Pool the piles, shuffle them, and deal them back at their old sizes.
   * @param {unknown[][]} piles
   */
  shuffleTogether(piles) {
    const pool = piles.flat();
    this.shuffle(pool);
    for (const pile of piles) {
      for (let place = 0; place < pile.length; place++) pile[place] = pool.pop();
    }
  }

  /**
   * `count` of the items in a random order, none taken twice.
   * @template T @param {readonly T[]} items @param {number} count
   */
  sample(items, count) {
    if (!(count >= 0 && count <= items.length)) {
      throw new RangeError("sample() cannot take more items than there are, or fewer than 0");
    }
    const pool = [...items];
    for (let first = 0; first < count; first++) {
      swap(pool, first, first + this.randrange(pool.length - first));
    }
    return pool.slice(0, count);
  }

  #next() {
    const words = this.#words;
    const a = words[0];
    const b = words[1];
    const c = words[2] ^ a;
    const d = words[3] ^ b;
    words[0] = a ^ d;
    words[1] = b ^ c;
    words[2] = c ^ (b << 9);
    words[3] = (d << 11) | (d >>> 21);
    const scaled = Math.imul(b, 5);
    return Math.imul((scaled << 7) | (scaled >>> 25), 9);
  }

  /** @param {number} count */
  #belowWide(count) {
    if (!(count >= 1)) throw new RangeError("there is nothing to draw from: the range or list is empty");
    for (;;) {
      let value = 0;
      for (let reach = 1; reach < count; reach *= 2) value = value * 2 + (this.#next() >>> 31);
      if (value < count) return value;
    }
  }

  /** @param {readonly number[]} weights @param {number} total */
  #weighted(weights, total) {
    const target = this.random() * total;
    let reached = 0;
    let chosen = 0;
    for (let index = 0; index < weights.length && reached <= target; index++) {
      if (weights[index] > 0) chosen = index;
      reached += weights[index];
    }
    return chosen;
  }
}

/** @param {unknown[]} items @param {number} one @param {number} other */
function swap(items, one, other) {
  const item = items[one];
  items[one] = items[other];
  items[other] = item;
}

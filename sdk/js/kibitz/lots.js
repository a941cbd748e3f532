// The lots of one game, which weigh its cards. It draws exactly as Kibitz's own `Lots` does.

import { WAIT } from "./game.js";
import { Rng } from "./rng.js";

/** @import { Game } from "./game.js" */

/**
 * @typedef {{ tag: string, side: number, way: number, lot?: any, banned?: boolean, lapses?: boolean, always?: boolean }} Card
 * One side's card, as it can be had in one way.
 * @typedef {(places: number[]) => [place: number, forecast: number]} Ask
 * Given some of the options' places: the one that the player takes, and the score that it expects.
 * @typedef {{ offered: Card[][], ask: Ask, at: number, forecast: number }} Decision
 */

const [PLAYED, PICKED, BUILT] = [0, 1, 2];
const [FREE, TAKE, NEVER] = [0, 1, 2];
const EVEN = 0.5;
const MOST_BY_LOT = 0.65;
const WORD = /\p{L}+/gu;

/** @template State, Action */
export class Lots {
  #game;
  #plan;
  #dice;
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** The cards of each action that has come up, by its side, text and tags. @type {Map<string, Card[]>} */
  #known = new Map();

  /** @param {Game<State, Action>} game @param {any} plan */
  constructor(game, plan) {
    this.#game = game;
    this.#plan = plan;
    this.#dice = Rng.fromWords(plan.dice);
    for (const lot of plan.drawn) this.#card(lot.tag, lot.side, lot.way).lot = lot;
  }

  drawn() {
    return [...this.#cards.values()].flatMap((card) => card.lot ?? []);
  }

  /**
   * The seat's action, after so many others in the game.
   * @param {State} state @param {number} seat @param {readonly (Action | null)[]} options @param {number} at @param {Ask} ask
   */
  choose(state, seat, options, at, ask) {
    const all = options.map((_, place) => place);
    const [wanted, forecast] = ask(all);
    const offered = options.map((action) => this.#cardsOf(state, seat, action));
    const [decision, counts] = [{ offered, ask, at, forecast }, avoidable(offered)];
    const fresh = [...counts.keys()].filter((card) => !card.lot);
    for (const card of fresh) if (card.way === PLAYED) this.#drawBan(card, decision);
    const places = orElse(all.filter((place) => !offered[place].some((card) => card.banned)), all);
    const due = places.filter((place) => offered[place].some((card) => card.always));
    let chosen = orElse(due, places).includes(wanted) ? wanted : best(orElse(due, places), ask);
    const picks = fresh.filter((card) => card.way === PICKED && this.#weight(card) && places.some((place) => offered[place].includes(card)));
    if (picks.length > 0 && due.length === 0) chosen = this.#drawPick(picks, decision, places, chosen);
    for (const card of offered[chosen]) if (card.banned) card.lot.lifted++;
    for (const [card, count] of counts) {
      if (!card.lot) continue;
      card.lot.chances += count / options.length;
      card.lot.uses += Number(offered[card.way === PICKED ? wanted : chosen].includes(card));
      if (offered[chosen].includes(card) && card.lot.held_at < 0) card.lot.held_at = at;
    }
    return options[chosen];
  }

  /** @param {State} state @param {number} seat @param {Action | null} action */
  #cardsOf(state, seat, action) {
    const [plan, tags] = [this.#plan, action === WAIT ? [] : this.#game.tags(state, seat, action)];
    if (action === WAIT || tags.length === 0) return [];
    const [side, text] = [plan.sides[seat], String(this.#game.describe(state, seat, action))];
    const key = `${side} ${text} ${tags}`;
    let cards = this.#known.get(key);
    if (!cards) {
      cards = [...new Set(tags.map(String))].filter((tag) => tag.indexOf(":") > 0).sort().map((tag) => {
        const words = kindOf(tag.toLowerCase(), text.toLowerCase());
        const isPick = plan.picks.includes(words.join(" ")) || words.some((word) => plan.picking.includes(word));
        const card = this.#card(tag, side, isPick ? PICKED : plan.built.includes(tag) ? BUILT : PLAYED);
        card.lapses ||= plan.lapsing.includes(words.join(" "));
        return card;
      });
      this.#known.set(key, cards);
    }
    return cards;
  }

  /** @param {string} tag @param {number} side @param {number} way */
  #card(tag, side, way) {
    const card = this.#cards.get(`${side} ${way} ${tag}`) ?? { tag, side, way };
    this.#cards.set(`${side} ${way} ${tag}`, card);
    return card;
  }

  /** @param {Card} card */
  #weight({ tag }) {
    return this.#plan.only ? Number(tag === this.#plan.only) : (this.#plan.focus[tag] ?? 1);
  }

  /** @param {Card} card @param {Decision} decision */
  #drawBan(card, decision) {
    const isOwn = this.#card(card.tag, card.side, PICKED).lot;
    const never = isOwn ? 0 : Math.min((this.#plan.only ? EVEN : this.#plan.ban) * this.#weight(card), EVEN);
    card.banned = this.#dice.random() < never;
    note(card, decision, { said: card.banned ? NEVER : FREE, take: 0, never, held_at: card.banned ? -1 : decision.at });
  }

  /**
   * Choose between the player's own action, and those that try each card the other way.
   * @param {Card[]} picks @param {Decision} decision @param {number[]} places @param {number} own
   */
  #drawPick(picks, decision, places, own) {
    const [{ offered, ask }, { only, take: odds }] = [decision, this.#plan];
    const among = alternatives(picks, decision, places, own);
    const others = among.map(([first]) => first);
    const total = picks.reduce((sum, card) => sum + this.#weight(card), 0);
    const share = only ? EVEN : Math.min((odds * total) / Math.max(picks.length, 2), MOST_BY_LOT);
    /** @type {Map<number, number>} */
    const chances = new Map();
    /** @param {number} place */
    const chance = (place) => chances.get(place) ?? 0;
    others.forEach((place, at) => chances.set(place, chance(place) + (share * this.#weight(picks[at])) / total));
    chances.set(own, chance(own) + 1 - share);
    const [chosen] = this.#dice.choices([...chances.keys()], [...chances.values()]);
    const unsold = picks.filter((card) => !offered[own].includes(card) && !card.lapses);
    const banned = unsold.length > 0 ? this.#dice.choice(unsold) : null;
    picks.forEach((card, at) => {
      const [isOwn, isUnsold] = [offered[own].includes(card), unsold.includes(card)];
      const [take, never] = isOwn ? [own, others[at]] : [others[at], own];
      const said = chosen === take ? TAKE : chosen === never && !(isUnsold && card !== banned) ? NEVER : FREE;
      note(card, decision, { said, take: chance(take), never: take === never ? 0 : chance(never) / (isUnsold ? unsold.length : 1), held_at: -1 });
      card.always = said === TAKE && card.lapses;
      card.banned = said === NEVER && Boolean(only || isOwn || card === banned);
    });
    return best(among[others.indexOf(chosen)] ?? [chosen], ask);
  }
}

/**
 * For each card, the actions that try it the other way. The player narrows them to one only where two cards could get the same.
 * @param {Card[]} picks @param {Decision} decision @param {number[]} places @param {number} own
 */
function alternatives(picks, { offered, ask }, places, own) {
  const among = picks.map((card) => {
    const opposite = orElse(places.filter((place) => offered[place].includes(card) !== offered[own].includes(card)), [own]);
    return offered[own].includes(card) ? [best(opposite, ask)] : opposite;
  });
  const claims = offered.map(() => 0);
  for (const place of among.flat()) claims[place] += 1;
  return among.map((each) => (each.some((place) => claims[place] > 1) ? [best(each, ask)] : each));
}

/** How many actions have each card that the seat could avoid. @param {Card[][]} offered */
function avoidable(offered) {
  /** @type {Map<Card, number>} */
  const counts = new Map();
  for (const cards of offered) for (const card of cards) counts.set(card, (counts.get(card) ?? 0) + 1);
  for (const [card, count] of counts) if (count === offered.length) counts.delete(card);
  return counts;
}

/** The tag's group, and the words before the card's name, as in "card take". @param {string} tag @param {string} text */
function kindOf(tag, text) {
  const [group, name] = [tag.slice(0, tag.indexOf(":")), tag.slice(tag.indexOf(":") + 1) || ":"];
  const at = text.includes(name) ? text.indexOf(name) : text.length;
  return [group, ...(text.slice(0, at).match(WORD)?.slice(0, 4) ?? text.slice(at + name.length).match(WORD)?.slice(0, 1) ?? [])];
}

/** @param {Card} card @param {Decision} decision @param {object} result */
function note(card, { at, forecast }, result) {
  card.lot = { tag: card.tag, side: card.side, way: card.way, at, forecast, uses: 0, lifted: 0, chances: 0, ...result };
}

/** @param {number[]} places @param {Ask} ask */
function best(places, ask) {
  return places.length > 1 ? ask(places)[0] : places[0];
}

/** @param {number[]} places @param {number[]} otherwise */
function orElse(places, otherwise) {
  return places.length > 0 ? places : otherwise;
}

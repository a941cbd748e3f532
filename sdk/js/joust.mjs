// Joust: spend energy on cards from a hidden hand, and unhorse the other knight.
// Change it into your own game, and run `kibitz check` and `kibitz playtest` on it as you go.

import { Game } from "./kibitz/index.js";

/** @import { Rng } from "./kibitz/index.js" */
/** @typedef {{ cost: number, damage: number, die: number, armor: number }} Card */
/** @typedef {{ health: number, hand: string[], energy: number, armor: number }} Knight */
/** @typedef {{ knights: Knight[], deck: string[], turn: number }} Table */

/** @extends {Game<Table, string>} */
export default class Joust extends Game {
  // Each field is a rule number, which you can change for one run: --set cards.Jab.damage=3
  health = 14;
  turns = 40;
  /** @type {Record<string, Card>} */
  cards = {
    Jab: { cost: 1, damage: 2, die: 0, armor: 0 },
    Charge: { cost: 4, damage: 7, die: 0, armor: 0 },
    Gamble: { cost: 2, damage: 0, die: 6, armor: 0 },
    Guard: { cost: 1, damage: 0, die: 0, armor: 3 },
  };

  /**
   * The first state. All chance must come from `rng`.
   * @param {Rng} rng
   */
  setup(rng) {
    const deck = [];
    for (const name in this.cards) deck.push(name, name, name, name, name);
    rng.shuffle(deck);
    // The second knight starts with armor, to make up for going second.
    const knights = [];
    for (const armor of [0, 1]) {
      knights.push({ health: this.health, hand: deck.splice(-3).reverse(), energy: 2, armor });
    }
    return { knights, deck, turn: 0 };
  }

  /**
   * What this player may do now. Every player is asked, so one of them gets an empty list.
   * @param {Table} state @param {number} player
   */
  actions(state, player) {
    if (player !== state.turn % 2) return [];
    const { hand, energy } = state.knights[player];
    const actions = ["rest"];
    for (const name of hand) {
      if (this.cards[name].cost <= energy && !actions.includes(name)) actions.push(name);
    }
    return actions;
  }

  /**
   * Carry out one action, and return the state.
   * @param {Table} state @param {number} player @param {string} action @param {Rng} rng
   */
  apply(state, player, action, rng) {
    const knight = state.knights[player];
    const rival = state.knights[1 - player];
    state.turn += 1;
    if (action === "rest") {
      knight.energy += 3;
      return state;
    }
    const card = this.cards[action];
    const damage = card.damage + (card.die > 0 ? rng.randint(1, card.die) : 0);
    const blocked = Math.min(damage, rival.armor);
    rival.armor -= blocked;
    rival.health -= damage - blocked;
    knight.armor += card.armor;
    knight.energy -= card.cost;
    knight.hand[knight.hand.indexOf(action)] = /** @type {string} */ (state.deck.pop());
    state.deck.unshift(action);
    return state;
  }

  /**
   * Null while the game goes on, then a score for each seat: 1 to win, 0 to lose.
   * @param {Table} state
   */
  outcome(state) {
    const first = state.knights[0].health;
    const second = state.knights[1].health;
    if (Math.min(first, second) > 0 && state.turn < this.turns) return null;
    return first === second ? [0.5, 0.5] : first > second ? [1, 0] : [0, 1];
  }

  // Those four methods are enough. The rest are optional.

  /**
   * Mix up what this player cannot see, so that bots cannot cheat.
   * @param {Table} state @param {number} player @param {Rng} rng
   */
  redeal(state, player, rng) {
    rng.shuffleTogether([state.knights[1 - player].hand, state.deck]);
    return state;
  }

  /**
   * Name the content that an action uses, and the playtest will count and weigh it.
   * @param {Table} state @param {number} player @param {string} action
   */
  tags(state, player, action) {
    return action === "rest" ? [] : [`card:${action}`];
  }

  /** All the content that should come up. The playtest reports any that never does. */
  catalog() {
    return Object.keys(this.cards).map((name) => `card:${name}`);
  }

  /**
   * What a CPU opponent may care about. A personality says how much.
   * @param {Table} state @param {number} player
   */
  features(state, player) {
    const { health, armor, energy } = state.knights[player];
    return { health, armor, energy };
  }

  /** @param {Table} state */
  progress(state) {
    return state.turn / this.turns;
  }

  /** @param {Table} state @param {number} player */
  show(state, player) {
    const [own, rival] = [state.knights[player], state.knights[1 - player]].map(
      ({ health, armor, energy }) => `${health} health, ${armor} armor, ${energy} energy`,
    );
    return `You: ${own}. Rival: ${rival}. Hand: ${state.knights[player].hand.join(", ")}.`;
  }
}

// The twin of garden.py.

import { Game } from "../../../sdk/js/kibitz/index.js";

const [REST, PLOTS, WIDTH] = [-1, 12, 4];
const SKIES = ["", "{sun}", "雨", "🌧".repeat(90)];

export default class Garden extends Game {
  set veiled(veiled) {
    this.hidden = veiled;
  }

  set fixed(fixed) {
    this.copyable = !fixed;
  }

  setup() {
    const plots = Array.from({ length: PLOTS / WIDTH }, () => Array(WIDTH).fill(0));
    return { plots, masks: { 1: 0, 0: 0 }, turn: 0, diary: [], skies: [], "rain=mm": 0, note: undefined };
  }

  copy(state) {
    if (!this.copyable) throw new Error("Kibitz was told not to call this");
    return super.copy(state);
  }

  actions({ plots, turn }, player) {
    return player === turn ? [...plots.flat().flatMap((cell, plot) => (cell ? [] : [plot])), REST] : [];
  }

  apply(state, player, plot, rng) {
    if (plot === REST) return state;
    state.plots[Math.floor(plot / WIDTH)][plot % WIDTH] = player + 1;
    state.masks[player] += 16 ** plot;
    state.diary.push({ plot, early: plot < 5 });
    if (plot % 5 === 0) state.skies.push(rng.choice(SKIES));
    state["rain=mm"] += 2.25 * (plot - 6);
    state.turn = 1 - player;
    return state;
  }

  outcome({ plots, diary }) {
    const won = plots.find((row) => row[1] && row[1] === row[2] && [row[0], row[3]].includes(row[1]));
    return won ? [2 - won[1], won[1] - 1] : diary.length < 9 ? null : [0.25, 0.75];
  }

  tags(state, player, plot) {
    return plot % WIDTH === 0 ? ["edge", "west"] : [];
  }

  describe(state, player, plot) {
    return plot === REST ? "+?" : `🌱🌱 ${plot}, é_${plot % WIDTH}`;
  }

  show(state, player) {
    const rows = state.plots.map((row) => row.map((cell) => `${[".", "x", "🌳"][cell]}|`).join(""));
    return [...rows, "", `${player} rain ${4 * state["rain=mm"]} ${state.diary.length} {días} 1234567890`].join("\n");
  }
}

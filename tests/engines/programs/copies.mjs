// A game whose state holds all that a default copy must get right. Seat 0 wins only by "strike".

import { EventEmitter } from "node:events";

import { Game, Opponent } from "../../../sdk/js/kibitz/index.js";
import { run } from "../../../sdk/js/kibitz/node.js";

const SWORD = Object.freeze({ damage: 1, tags: ["sharp"] });
const SPARE = { damage: 1 };

class Weapon {
  static AXE = new Weapon();
}

class Ogre extends EventEmitter {
  hits = 0;
  left = 2;

  set health(value) {
    this.left = value;
    this.hits++;
    this.emit("hurt");
  }
}

class Rooms extends Array {}

class Lair extends Game {
  club = { damage: 2 };

  #weapons() {
    return [SWORD, Weapon.AXE, this.club, process.argv[2] === "Loose" ? SPARE : SWORD];
  }

  setup() {
    const ogre = new Ogre();
    const marks = new Uint8Array(1);
    return {
      ogre,
      curse: Object.freeze({ on: ogre }),
      weapons: this.#weapons(),
      rooms: Rooms.of(marks),
      marks,
      bell: new EventTarget(),
      listeners: [],
      turn: 0,
      get over() {
        return this.turn === 2;
      },
    };
  }

  actions = (cave, player) => (player === 0 ? ["rest", "strike"] : []);

  apply(cave, player, action) {
    if (action === "strike") cave.curse.on.health = cave.ogre.left - 1;
    cave.marks[0]++;
    cave.turn++;
    cave.bell.dispatchEvent(new Event("ring"));
    for (const listener of cave.listeners) listener();
    return cave;
  }

  outcome({ over, ogre, weapons, rooms }) {
    if (!over) return null;
    const armed = this.#weapons().every((weapon, index) => weapon === weapons[index]);
    return armed && rooms instanceof Rooms && `${[ogre.left, ogre.hits, rooms[0][0]]}` === "0,2,2" ? [1, 0] : [0, 1];
  }
}

const game = new Lair();
if (process.argv[2] === "screen") {
  const cave = game.setup();
  let heard = 0;
  cave.ogre.on("hurt", () => heard++);
  cave.bell.addEventListener("ring", () => heard++);
  cave.listeners.push(() => heard++);
  const action = new Opponent(game, '{"version": 1, "search": "mcts:sims=50"}').choose(cave, 0);
  const part = {};
  const states = [[part, part], [part, {}], [part, new Weapon()], [part, null], [part, undefined], [1], [1n], ["1"]];
  const exactKeys = new Set(states.map((state) => game.key(state))).size === states.length && game.key(cave) === game.key(game.copy(cave));
  console.log(JSON.stringify([action, heard, cave.ogre.left, exactKeys]));
} else {
  run(game);
}

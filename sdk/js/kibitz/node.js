// Connects a game to Kibitz. This file and main.js are the only ones that need Node.

import { connect } from "node:net";
import { createInterface } from "node:readline";

import { Answers } from "./answers.js";
import { WAIT } from "./game.js";

/** @import { Game } from "./game.js" */

/**
 * Answer the Kibitz that started this process, and exit when it hangs up.
 * @param {Game<any, any>} game
 */
export function run(game) {
  const [host, port] = (process.env.KIBITZ_CONNECT ?? "").split(":");
  const socket = host ? connect({ host, port: Number(port), noDelay: true }) : null;
  const output = socket ?? process.stdout;
  const answers = new Answers(game);
  send(output, { ...answers.hello(), token: process.env.KIBITZ_TOKEN });
  createInterface({ input: socket ?? process.stdin })
    .on("line", (line) => send(output, answers.answer(JSON.parse(line).calls)))
    .on("close", () => process.exit());
}

/**
 * The bot that `kibitz serve` offers, for a game that is running.
 * @template State, Action
 */
export class ServedBot {
  #answers;
  #socket;
  #lines;

  /** @param {Game<State, Action>} game */
  constructor(game, port = 7474, host = "127.0.0.1") {
    this.#answers = new Answers(game);
    this.#socket = connect({ host, port, noDelay: true });
    this.#lines = createInterface({ input: this.#socket }).on("error", () => {})[Symbol.asyncIterator]();
    send(this.#socket, this.#answers.hello());
  }

  /**
   * The bot's action, or WAIT. Leave the state alone, and ask for no other, until it comes.
   * @param {State} state @param {number} seat @returns {Promise<Action | null>}
   */
  async think(state, seat) {
    this.#answers.states.set(0, state);
    send(this.#socket, { choose: seat, state: 0 });
    for (;;) {
      const { done, value } = await this.#lines.next();
      if (done) throw new Error("`kibitz serve` has hung up.");
      const { calls, action, error } = JSON.parse(value);
      if (error) throw new Error(error);
      if (!calls) return action === null ? WAIT : this.#answers.action(state, seat, action);
      send(this.#socket, this.#answers.answer(calls));
    }
  }

  close() {
    this.#socket.destroy();
  }
}

/** @param {NodeJS.WritableStream} output @param {unknown} data */
function send(output, data) {
  output.write(`${JSON.stringify(data)}\n`);
}

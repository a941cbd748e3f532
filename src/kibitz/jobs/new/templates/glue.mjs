// Tells Kibitz how to play this game. See "JavaScript" in Kibitz's manual.
import { Scene } from "./kibitz/index.js";
IMPORTS
export default class MyGame extends Scene {
  // The number of seats. Count an enemy that the game itself plays as part of the game.
  players = 1;

  // Start a game, as in: this.game = new Game();
  begin() {
    throw new Error("The glue is not complete. Write begin(), moves() and scores() in kibitz-glue.mjs");
  }

  // Offer each move that the seat has now, as in:
  // for (const card of this.game.hand) this.offer(`play ${card.name}`, () => this.game.play(card), `card:${card.name}`);
  moves(seat) {}

  // Null while play goes on. Then true for a win and false for a loss, or a score for each seat.
  scores() {
    return null;
  }

  // What the seat can see, for the learned bot, as in: { health: this.game.health }
  view(seat) {
    return {};
  }
}

// node kibitz/main.js FILE: gives Kibitz the game, or the game's class, that FILE exports by default.

import { pathToFileURL } from "node:url";

import { run } from "./node.js";

const file = process.argv[2];
const exported = file && (await import(pathToFileURL(file).href)).default;
const game = typeof exported === "function" ? new exported() : exported;
if (typeof game?.actions === "function") {
  run(game);
} else {
  console.error("Name a file whose default export is a game: node kibitz/main.js my_game.mjs");
  process.exitCode = 2;
}

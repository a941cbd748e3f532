// Draws the pictures of games/pictures.py, and finds what changed between two of them.
"use strict";

/** An element. Children that are strings stay text, and empty ones are left out. */
function el(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat().filter((child) => child));
  return made;
}

const Drawing = (() => {
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const face = (card) => (card.down ? "a hidden card" : card.text || card.colour || "a blank");
  const look = (card) => card && [card.text, card.note, card.colour, card.down];

  /** Each part with its row, by a key that stays the same from one state to the next. */
  function partsOf(picture) {
    const parts = new Map();
    picture?.rows.forEach((row, index) => {
      for (const part of row.parts) {
        let key = `${index} ${part.kind} ${part.label}`;
        while (parts.has(key)) key += "+";
        parts.set(key, { row, part });
      }
    });
    return parts;
  }

  /** The cards that have no twin among the others. */
  function without(cards, others, identity) {
    const left = others.map((card) => JSON.stringify(identity(card)));
    return cards.filter((card) => {
      const twin = left.indexOf(JSON.stringify(identity(card)));
      if (twin >= 0) left.splice(twin, 1);
      return twin < 0;
    });
  }

  function clickable(element, move) {
    if (move) element.dataset.move = move;
    return element;
  }

  function card(data, kind, changed) {
    const text = el("span", "text", data.text);
    const made = el("div", kind, text, data.note && el("span", "note", data.note));
    if (data.colour) made.dataset.colour = data.colour;
    made.classList.toggle("down", Boolean(data.down));
    made.classList.toggle("wordy", (data.text ?? "").length > 3 || (data.note ?? "").length > 6);
    made.classList.toggle("changed", changed);
    return clickable(made, data.move);
  }

  function counter(part, old) {
    const most = part.most && el("small", "", ` / ${part.most}`);
    const made = el("div", "counter", el("span", "label", part.label), el("b", "", part.value, most));
    if (part.most) {
      const fill = el("i");
      fill.style.width = `${100 * part.share}%`;
      made.append(el("span", "meter", fill));
    }
    made.classList.toggle("changed", Boolean(old) && old.value !== part.value);
    return made;
  }

  function pile(part, old) {
    const fresh = old ? without(part.cards, old.cards, look) : [];
    const stacked = part.spread === "stack";
    const cards = (stacked ? part.cards.slice(-1) : part.cards).map((each) =>
      card(each, "card", fresh.includes(each)),
    );
    const size = stacked && part.cards.length > 1 && el("b", "", ` ${part.cards.length}`);
    const laid = el("div", "cards", cards.length ? cards : el("div", "card empty"));
    const made = el("div", "pile", el("span", "label", part.label, size), laid);
    made.dataset.spread = part.spread;
    return clickable(made, part.move);
  }

  function grid(part, old) {
    const width = Math.max(1, ...part.cells.map((row) => row.length));
    const made = el("div", part.round ? "grid round" : "grid");
    const edge = (text) => el("span", "edge", text);
    made.style.setProperty("--columns", width);
    made.classList.toggle("labelled", part.rows.length > 0);
    part.cells.forEach((row, y) => {
      if (part.rows.length) made.append(edge(part.rows[y]));
      for (let x = 0; x < width; x++) {
        const changed = Boolean(old) && !same(look(row[x]), look(old.cells[y]?.[x]));
        made.append(row[x] ? card(row[x], "cell", changed) : el("div", "cell hole"));
      }
    });
    if (part.columns.length) made.append(...(part.rows.length ? [edge("")] : []), ...part.columns.map(edge));
    return made;
  }

  function lines(text, oldText) {
    const old = oldText?.split("\n");
    const drawn = text.split("\n").map((line, index) => {
      return el("span", old && old[index] !== line ? "changed" : "", line + "\n");
    });
    return el("pre", "shown", drawn);
  }

  /** A picture's elements, with what differs from the picture before it marked. */
  function draw(picture, before) {
    const olds = partsOf(before);
    const drawn = new Map(picture.rows.map((row) => [row, el("div", "parts")]));
    for (const [key, { row, part }] of partsOf(picture)) {
      drawn.get(row).append({ counter, pile, grid }[part.kind](part, olds.get(key)?.part));
    }
    const rows = [...drawn].map(([row, parts]) => el("div", "row", row.title && el("h3", "", row.title), parts));
    const made = el(
      "div",
      "picture",
      picture.problem && el("p", "notice", picture.problem),
      picture.text && lines(picture.text, before?.text),
      rows,
    );
    const across = picture.rows.map((row) => row.parts.filter((part) => part.spread === "down").length);
    made.style.setProperty("--across", Math.max(7, ...across));
    return made;
  }

  function listed(cards) {
    const hidden = cards.filter((each) => each.down).length;
    const names = cards.filter((each) => !each.down).map(face);
    if (hidden) names.push(hidden > 1 ? `${hidden} hidden cards` : "a hidden card");
    return names.length > 6 ? `${cards.length} cards` : names.join(", ");
  }

  function change(part, old) {
    if (part.kind === "counter") return old.value !== part.value && `${old.value} → ${part.value}`;
    if (part.kind === "grid") {
      const differs = (cell, x, y) => !same(look(cell), look(old.cells[y]?.[x]));
      const count = part.cells.flatMap((row, y) => row.filter((cell, x) => differs(cell, x, y))).length;
      return count > 0 && `${count} ${count > 1 ? "cells" : "cell"}, outlined`;
    }
    const [came, went] = [without(part.cards, old.cards, face), without(old.cards, part.cards, face)];
    const altered = without(part.cards, old.cards, look).filter((each) => !came.includes(each));
    const ways = [["gains", came], ["loses", went], ["changes", altered]];
    return ways.flatMap(([verb, cards]) => (cards.length ? [`${verb} ${listed(cards)}`] : [])).join("; ");
  }

  /** What changed, as [where, how] pairs. */
  function changes(picture, before) {
    const olds = partsOf(before);
    const found = [...partsOf(picture)].flatMap(([key, { row, part }]) => {
      const old = olds.get(key)?.part ?? (part.kind === "pile" && { cards: [] });
      const how = old && change(part, old);
      const where = part.kind === "grid" ? "Board" : [row.title, part.label].filter(Boolean).join(": ");
      return how ? [[where, how]] : [];
    });
    return found.length || picture.text === before.text ? found : [["Text", "the marked lines"]];
  }

  return { draw, changes };
})();

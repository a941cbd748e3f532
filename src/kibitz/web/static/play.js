// A person against bots. Each request makes one move, so the page is free while a bot thinks.
"use strict";

(() => {
  const form = document.querySelector("form.setup");
  if (!form) return;
  const viewer = new Viewer(document.querySelector(".viewer"));
  const BOTS_PAUSE = 350;
  let session = null; // the address of this tab's worker
  let round = 0; // answers that come for an earlier game are dropped
  let busy = false;
  let offer = null; // the person's moves, while it is their turn
  let picked = []; // the words of the pieces that have been clicked

  const isSolo = () => form.seat.length === 2; // one seat, and "Just watch"

  function say(text, className = "") {
    viewer.part("status").replaceChildren(el("span", className, text));
  }

  function fits(move, words) {
    const has = (word) => ` ${move} `.includes(` ${word} `);
    const places = words.map((word) => ` ${move} `.indexOf(` ${word} `));
    return words.every(has) && new Set(places).size === words.length;
  }

  const matching = (words) => (offer && viewer.atEnd ? offer.moves.filter((move) => fits(move, words)) : []);

  function showMoves() {
    const buttons = matching(picked).map((move) => {
      const button = el("button", "move", move);
      button.onclick = () => play(move);
      return button;
    });
    if (offer && (picked.length || !viewer.atEnd)) {
      const back = el("button", "", viewer.atEnd ? "Show all moves" : "Back to the game");
      back.onclick = () => ((picked = []), viewer.move(Infinity));
      buttons.push(back);
    }
    viewer.part("moves").replaceChildren(...buttons);
    for (const piece of viewer.part("board").querySelectorAll("[data-move]")) {
      const word = piece.dataset.move;
      piece.classList.toggle("picked", picked.includes(word));
      piece.classList.toggle("live", matching([word]).length > 0);
      piece.classList.toggle("target", picked.length > 0 && matching([...picked, word]).length > 0);
    }
  }

  viewer.onShow = showMoves;
  viewer.part("board").onclick = (event) => {
    const piece = event.target.closest("[data-move]");
    const words = [piece, piece?.parentElement.closest("[data-move]")].flatMap((each) => each?.dataset.move ?? []);
    const readings = picked.includes(words[0])
      ? []
      : [...words.map((word) => [...picked, word]), ...words.slice(0, 1).map((word) => [word])];
    picked = readings.find((reading) => matching(reading).length) ?? [];
    if (picked.length && matching(picked).length === 1) play(matching(picked)[0]);
    else showMoves();
  };

  function play(move) {
    const { turn, moves } = offer;
    advance(() => post(`${session}/step`, { turn, move: moves.indexOf(move) }));
  }

  function take(report) {
    const following = viewer.atEnd;
    if (report.ending || report.turn === 0) {
      viewer.root.classList.remove("waiting");
      viewer.load(report, Infinity);
      viewer.root.classList.toggle("solo", isSolo());
      viewer.root.classList.toggle("choosing", form.seat.value !== "" && !report.ending);
    } else {
      viewer.add(report.frames);
      viewer.show(following ? Infinity : viewer.index);
    }
    form.seed.placeholder = `random (now ${report.seed})`;
  }

  /** Make a request, and then one for each bot's move, until it is the person's turn. */
  async function advance(request) {
    const mine = round;
    [offer, picked, busy] = [null, [], true];
    showMoves();
    try {
      let report = await request();
      while (mine === round) {
        take(report);
        if (report.ending || report.moves) break;
        say(`Seat ${report.seat} is thinking…`, "busy");
        const pause = new Promise((done) => setTimeout(done, report.frames.length ? BOTS_PAUSE : 0));
        [report] = await Promise.all([post(`${session}/step`, { turn: report.turn }), pause]);
      }
      if (mine !== round) return;
      offer = report.moves ? report : null;
      const prompt = isSolo() ? "Your move" : `Your move, as seat ${report.seat}`;
      say(offer ? prompt : "Step back to see every secret, and the bots' reasons.");
      showMoves();
    } catch (error) {
      if (mine !== round) return;
      say(error.message, "notice");
    }
    busy = false;
  }

  async function openSession() {
    if (session) navigator.sendBeacon(`${session}/leave`);
    const menu = await post(form.dataset.source);
    session = menu.session;
    return menu;
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const interrupted = busy;
    const number = (field) => (field.value === "" ? null : Number(field.value));
    round += 1;
    say("Getting ready. A compiled game can take a minute the first time.", "busy");
    advance(async () => {
      if (interrupted) await openSession();
      return post(`${session}/begin`, { bot: form.bot.value, seat: number(form.seat), seed: number(form.seed) });
    });
  };
  addEventListener("pagehide", () => session && navigator.sendBeacon(`${session}/leave`));

  openSession().then(
    (menu) => {
      const seats = Array.from({ length: menu.players }, (_, seat) => new Option(`Seat ${seat}`, seat));
      form.bot.replaceChildren(...menu.bots.map(([bot, label]) => new Option(label, bot, false, bot === menu.default)));
      form.seat.replaceChildren(...seats, new Option("Just watch", ""));
      document.querySelector("h1").textContent = menu.title;
      document.querySelector(".about p").textContent = menu.rules;
      document.querySelector(".about").hidden = !menu.rules;
      form.querySelector("fieldset").disabled = false;
      say("Choose a bot and a seat, then start a game.");
    },
    (error) => say(error.message, "notice"),
  );
})();

// Lays out the charts of panels.py with Plotly. Each is drawn when it first comes into view.
"use strict";

const Charts = (() => {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  /** Plotly reads tags in any text that it is given. */
  const inert = (text) => String(text).replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
  const tips = (marks) => ({ hoverinfo: "text", hovertext: marks.map((mark) => mark.tip.map(inert).join("<br>")) });
  const scaled = (chart, value) => (value === null ? null : chart.unit === "number" ? value : 100 * value);
  const shortened = (text, most) => inert(text.length > most ? `${text.slice(0, most - 1)}…` : text);

  /** On two lines, if it is long and has a space to break at. */
  function wrapped(text, most) {
    const space = text.length > most ? text.lastIndexOf(" ", most) : -1;
    return space > 0 ? `${inert(text.slice(0, space))}<br>${shortened(text.slice(space + 1), most + 4)}` : shortened(text, most);
  }

  /** So much of one colour, and the rest of another. */
  function blend(one, other, share) {
    const part = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
    const parts = [1, 3, 5].map((at) => Math.round(share * part(one, at) + (1 - share) * part(other, at)));
    return `#${parts.map((each) => each.toString(16).padStart(2, "0")).join("")}`;
  }

  function seriesOf(chart) {
    const names = [...new Set(chart.marks.map((mark) => mark.series))];
    return names.map((name, index) => {
      const marks = chart.marks.filter((mark) => mark.series === name);
      const shared = name && marks.every((mark) => mark.tone === marks[0].tone) && marks[0].tone;
      const own = colour(shared || `series-${index % 10}`);
      const grey = names.length > 1 || shared ? blend(own, colour("few"), 0.3) : colour("few");
      const colours = marks.map((mark) => (mark.grey ? grey : mark.tone ? colour(mark.tone) : own));
      const values = marks.map((mark) => scaled(chart, mark.value));
      return { name, index, marks, own, colours, values, count: names.length };
    });
  }

  /** A flagged mark is a diamond, and one that cannot be judged is a ring. */
  function shapes(each) {
    return {
      symbol: each.marks.map((mark) => (mark.tone ? "diamond" : "circle")),
      color: each.marks.map((mark, at) => (mark.hollow ? colour("panel") : each.colours[at])),
      line: { color: each.colours, width: each.marks.map((mark) => (mark.hollow ? 2 : 0)) },
    };
  }

  function axis(more) {
    const title = more.title && { text: inert(more.title), standoff: 8 };
    const plain = { gridcolor: colour("line"), zeroline: false, fixedrange: true, automargin: true, ticks: "", type: "linear" };
    return { ...plain, ...more, title };
  }

  function valueAxis(chart, more = {}) {
    return axis({ title: chart.names[1], ticksuffix: chart.unit === "share" ? "%" : "", ...more });
  }

  /** Labels stand at numbered places, so that one such as "12" is not taken for a number. */
  function labelAxis(labels, most, more = {}) {
    const ticktext = labels.map((label) => wrapped(label, most));
    const ends = [-0.5, labels.length - 0.5];
    const range = more.downward ? ends.reverse() : ends;
    return axis({ tickvals: [...labels.keys()], ticktext, range, showgrid: false, ticklabelstandoff: 6, ...more });
  }

  /** Each mark's likely range as a line, in the mark's own colour. */
  function whiskers(chart, each, places, upright) {
    return [...new Set(each.colours)].map((tint) => {
      const ends = each.marks.flatMap((mark, at) => (each.colours[at] === tint && mark.low !== null ? [[mark, at]] : []));
      const along = ends.flatMap(([mark]) => [scaled(chart, mark.low), scaled(chart, mark.high), null]);
      const across = ends.flatMap(([, at]) => [places[at], places[at], null]);
      const line = chart.kind === "bars" ? { color: colour("text"), width: 1.5 } : { color: blend(tint, colour("panel"), 0.55), width: 3 };
      const [x, y] = upright ? [across, along] : [along, across];
      return { x, y, mode: "lines", line, hoverinfo: "skip" };
    });
  }

  /** The ends of the axis. The vast range of a figure from few games must not squeeze all the others. */
  function span(chart) {
    const solid = chart.marks.filter((mark) => !mark.grey);
    const ends = (solid.length ? solid : chart.marks).flatMap((mark) => [mark.low, mark.high]);
    // Zoomed in too far, a gap that nobody would notice looks like a gulf.
    const around = chart.reference ? [-0.05, 0.05].map((by) => chart.reference[0] + by) : [];
    const every = [...ends, ...around, ...chart.marks.flatMap((mark) => [mark.value, mark.usual])];
    const values = every.filter((value) => value !== null).map((value) => scaled(chart, value));
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const room = (most - least) / 20 || 1;
    return [chart.kind === "bars" ? 0 : least - room, most + room];
  }

  function ranges(chart, series, width) {
    const bars = chart.kind === "bars";
    const traces = series.flatMap((each) => {
      const step = 0.76 / each.count;
      const y = each.marks.map((mark) => chart.labels.indexOf(mark.label) + (each.index - (each.count - 1) / 2) * step);
      const look = bars ? { type: "bar", orientation: "h", width: 0.88 * step } : { mode: "markers" };
      const marker = bars ? { color: each.colours } : { size: 11, ...shapes(each) };
      const main = { ...look, x: each.values, y, marker, ...tips(each.marks) };
      const tick = { symbol: "line-ns", size: 12, line: { color: colour("quiet"), width: 1.5 } };
      const usual = { x: each.marks.map((mark) => scaled(chart, mark.usual)), y, mode: "markers", marker: tick, hoverinfo: "skip" };
      return [...whiskers(chart, each, y, false), usual, main];
    });
    const flags = new Set(chart.marks.filter((mark) => mark.tone).map((mark) => mark.label));
    const yaxis = labelAxis(chart.labels, Math.round(width / 16), { downward: true, showgrid: !bars && series.length < 2 });
    yaxis.ticktext = yaxis.ticktext.map((text, at) => (flags.has(chart.labels[at]) ? `<b>${text}</b>` : text));
    const xaxis = valueAxis(chart, { range: span(chart) });
    const pitch = Math.max(12 + 13 * series.length, yaxis.ticktext.some((text) => text.includes("<br>")) ? 38 : 0);
    const height = 76 + chart.labels.length * pitch + (chart.labels.length < 5 ? 40 : 0);
    return { traces, layout: { xaxis, yaxis, height, barmode: "overlay" }, referenceOn: "x" };
  }

  function columns(chart, series) {
    const placed = chart.marks[0].x !== null;
    const traces = series.map((each) => {
      const x = each.marks.map((mark) => (placed ? mark.x : chart.labels.indexOf(mark.label)));
      return { type: "bar", x, y: each.values, marker: { color: each.colours }, ...tips(each.marks) };
    });
    const title = chart.names[0];
    const xaxis = placed ? axis({ title, showgrid: false }) : labelAxis(chart.labels, 8, { title });
    return { traces, layout: { xaxis, yaxis: valueAxis(chart), bargap: 0.12, barmode: chart.kind === "stacks" ? "stack" : "group" } };
  }

  function lines(chart, series) {
    const traces = series.flatMap((each) => {
      const ranged = each.marks.some((mark) => mark.low !== null);
      const aside = ranged ? 0.05 * (each.index - (each.count - 1) / 2) : 0; // or one range would hide another
      const x = each.marks.map((mark) => mark.x + aside);
      const dotted = each.marks.length < 13 || ranged;
      const line = { color: each.marks.every((mark) => mark.grey) ? each.colours[0] : each.own, width: 2 };
      const marker = { color: each.colours, size: dotted ? 8 : 4, opacity: dotted || each.marks[0].grey ? 1 : 0 };
      return [...whiskers(chart, each, x, true), { x, y: each.values, mode: "lines+markers", line, marker, ...tips(each.marks) }];
    });
    const places = chart.marks.map((mark) => mark.x);
    const few = Math.max(...places) <= 12;
    const xaxis = axis({ title: chart.names[0], showgrid: false, ...(few && { dtick: 1, range: [Math.min(...places) - 0.5, Math.max(...places) + 0.5] }) });
    const yaxis = valueAxis(chart, chart.unit === "share" && { rangemode: "nonnegative" });
    return { traces, layout: { xaxis, yaxis }, referenceOn: "y" };
  }

  function scatter(chart, [each]) {
    const x = each.marks.map((mark) => mark.x);
    const text = each.marks.map((mark) => (mark.tone ? shortened(mark.label, 24) : ""));
    const costs = [...new Set(x)].sort((one, other) => one - other);
    const usual = costs.map((cost) => {
      const here = each.marks.filter((mark) => mark.x === cost && mark.usual !== null);
      return here.length ? scaled(chart, here.reduce((sum, mark) => sum + mark.usual, 0) / here.length) : null;
    });
    const marker = { size: 10, opacity: 0.85, ...shapes(each) };
    const traces = [
      { x: costs, y: usual, mode: "lines", line: { color: colour("quiet"), width: 1.5, dash: "dash" }, hoverinfo: "skip" },
      { x, y: each.values, mode: "markers+text", text, textposition: "top center", cliponaxis: false, marker, ...tips(each.marks) },
    ];
    return { traces, layout: { xaxis: axis({ title: chart.across }), yaxis: valueAxis(chart), height: x.length > 14 ? 480 : 340 } };
  }

  function heat(chart, _, width) {
    const names = chart.labels;
    const marks = new Map(chart.marks.map((mark) => [JSON.stringify([mark.label, mark.series]), mark]));
    const table = (cell) =>
      names.map((row) => names.map((column) => marks.get(JSON.stringify([row, column]))).map((mark) => (mark ? cell(mark) : null)));
    const middle = chart.reference?.[0] ?? chart.marks.reduce((sum, mark) => sum + mark.value, 0) / chart.marks.length;
    const reach = Math.max(0.2, ...chart.marks.map((mark) => (mark.grey ? 0 : Math.abs(mark.value - middle))));
    const layer = (grey, tints) => ({
      type: "heatmap",
      z: table((mark) => (mark.grey === grey ? mark.value : null)),
      text: table((mark) => (mark.grey === grey ? `${Math.round(100 * mark.value)}%` : "")).map((row) => row.map((text) => text ?? "")),
      texttemplate: width / names.length > 38 ? "%{text}" : "",
      textfont: { size: 13, color: colour(grey ? "quiet" : "text") },
      colorscale: tints.map((tint, at) => [at / 2, colour(tint)]),
      hovertext: table((mark) => tips([mark]).hovertext[0]),
      ...{ zmin: middle - reach, zmax: middle + reach, xgap: 3, ygap: 3, showscale: false, hoverinfo: "text", hoverongaps: false },
    });
    const traces = [layer(true, ["line", "line", "line"]), layer(false, ["behind", "level", "ahead"])];
    const xaxis = labelAxis(names, 14, { side: "top", title: "against" });
    const height = 80 + names.length * (names.length > 7 ? 34 : 46);
    const yaxis = labelAxis(names, 14, { downward: true });
    return { traces, layout: { xaxis, yaxis, height, width: Math.min(width, 160 + 130 * names.length) } };
  }

  function reference(chart, on) {
    if (!chart.reference || !on) return {};
    const [at, text] = [scaled(chart, chart.reference[0]), inert(chart.reference[1])];
    const line = { color: colour("quiet"), width: 1.2, dash: "dot" };
    const [ends, place] =
      on === "x"
        ? [{ x0: at, x1: at, yref: "paper", y0: 0, y1: 1 }, { x: at, yref: "paper", y: 1 }]
        : [{ y0: at, y1: at, xref: "paper", x0: 0, x1: 1 }, { y: at, xref: "paper", x: 0, xanchor: "left" }];
    return {
      shapes: [{ type: "line", ...ends, line }],
      annotations: text ? [{ ...place, text, yanchor: "bottom", showarrow: false }] : [],
    };
  }

  /** The legend is plain HTML, since Plotly's would take its colours from the first mark. */
  function legend(chart, series) {
    const entries = series.map((each) => {
      const swatch = el("i");
      swatch.style.background = each.own;
      return el("span", "", swatch, each.name);
    });
    return el("div", "legend", series[0].name && chart.kind !== "heat" ? entries : []);
  }

  let plotly = window.Plotly && Promise.resolve();
  const loadPlotly = () =>
    (plotly ??= new Promise((onload) => document.head.append(Object.assign(el("script"), { src: document.body.dataset.plotly, onload }))));

  async function draw(box) {
    if (!window.Plotly) await loadPlotly();
    if (!box.clientWidth) return;
    const chart = JSON.parse(box.firstElementChild.textContent);
    const series = seriesOf(chart);
    const kinds = { ranges, bars: ranges, columns, stacks: columns, lines, scatter, heat };
    const { traces, layout, referenceOn } = kinds[chart.kind](chart, series, box.clientWidth);
    const plot = box.querySelector(".plot") ?? box.appendChild(el("div", "plot"));
    box.querySelector(".legend")?.remove();
    plot.before(legend(chart, series));
    box.dataset.width = box.clientWidth;
    const font = { family: getComputedStyle(box).fontFamily, size: 12, color: colour("quiet") };
    const shared = {
      ...{ font, width: box.clientWidth, height: 260, margin: { l: 8, r: 14, t: 20, b: 8 }, showlegend: false, hovermode: "closest" },
      ...{ paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", dragmode: false },
      hoverlabel: { bgcolor: colour("panel"), bordercolor: colour("quiet"), font: { ...font, color: colour("text") }, align: "left" },
    };
    const whole = { ...shared, ...layout, ...reference(chart, referenceOn) };
    const drawn = Plotly.react(plot, traces, whole, { displayModeBar: false });
    // With these, the picture can shrink to a sheet of paper. Printing does not wait for `drawn`.
    for (const svg of plot.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${whole.width} ${whole.height}`);
    plot.style.setProperty("--shape", whole.width / whole.height);
    await drawn;
    box.classList.add("drawn");
  }

  /** Download a chart as a PNG, with its title and its legend. */
  async function save(box) {
    await draw(box);
    const { data, layout } = box.querySelector(".plot");
    const keys = [...box.querySelectorAll(".legend span")].map((key) => {
      const marker = { color: key.firstChild.style.background, size: 10 };
      return { x: [null], y: [null], mode: "markers", name: inert(key.textContent), marker };
    });
    const title = { text: inert(box.ariaLabel), font: { size: 15, color: colour("text") }, x: 0.02, y: 1, pad: { t: 14 }, yanchor: "top" };
    const margin = { l: 16, r: 20, t: 64, b: 16 };
    const figure = {
      data: [...data.map((trace) => ({ ...trace, showlegend: false })), ...keys],
      layout: { ...layout, title, margin, showlegend: keys.length > 0, paper_bgcolor: colour("panel") },
    };
    const size = { width: Math.max(layout.width, 640) + 140 * (keys.length > 0), height: layout.height + 56, scale: 2 };
    await Plotly.downloadImage(figure, { ...size, filename: box.ariaLabel.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || "chart" });
  }

  const isStale = (box) => box.dataset.width !== String(box.clientWidth);
  const nearby = new IntersectionObserver(
    (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && isStale(target) && draw(target)),
    { rootMargin: "300px" },
  );
  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => target.dataset.width && isStale(target) && draw(target)));
  matchMedia("(prefers-color-scheme: dark)").onchange = () => document.querySelectorAll(".chart.drawn").forEach(draw);
  addEventListener("beforeprint", () => document.querySelectorAll(".chart").forEach(draw));

  return {
    /** Look after the charts inside an element. */
    watch(root) {
      for (const box of root.querySelectorAll(".chart")) {
        [nearby, resized].forEach((observer) => observer.observe(box));
        box.parentElement.querySelector(".save").onclick = () => save(box);
        loadPlotly(); // so that printing finds it
      }
    },
  };
})();

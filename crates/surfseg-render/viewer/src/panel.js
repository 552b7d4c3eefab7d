// The side panel. Users' text reaches the page only as text nodes.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {Triple} color */
function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = `rgb(${color})`;
  return made;
}

/** @param {string} name In snake_case. */
const spoken = (name) => name.replaceAll("_", " ");

/**
 * Four significant digits, but a large number keeps two decimals: it may be a map coordinate.
 * @param {Cell} cell
 */
function cellText(cell) {
  if (Array.isArray(cell)) return cell.join(" ");
  if (typeof cell !== "number" || Number.isInteger(cell)) return String(cell ?? "");
  if (Math.abs(cell) < 1e-4) return cell.toExponential(2);
  return Math.abs(cell) < 100 ? cell.toPrecision(4) : cell.toFixed(2);
}

/** @param {Page} page */
function showSummary({ title, command, summary }) {
  byId("title").textContent = document.title = title || "surfseg";
  byId("command").textContent = command;
  for (const [name, value] of summary) {
    byId("summary").append(element("dt", {}, spoken(name)), element("dd", {}, cellText(value)));
  }
}

/** @param {Page} page */
function showOmissions({ thinned, strays }) {
  const count = (/** @type {number} */ points) => points.toLocaleString("en");
  const notes = [
    thinned &&
      `Thinned for display from ${count(thinned.from)} to ${count(thinned.to)} points. The table and the summary count them all.`,
    strays && `Stray points far from the scan are not drawn: ${count(strays)}.`,
  ];
  byId("notice").textContent = notes.filter(Boolean).join(" ");
}

/**
 * @param {Layer[]} layers
 * @param {(layer: Layer) => void} chosen
 */
function showLayers(layers, chosen) {
  layers.forEach((layer, at) => {
    const choice = element("input", {
      type: "radio",
      name: "layer",
      checked: at === 0,
      onchange: () => chosen(layer),
    });
    byId("layers").append(element("label", {}, choice, ` ${spoken(layer.name)}`));
  });
}

/** @param {Layer} layer */
function showLegend(layer) {
  /** @type {(color: Triple, name: string) => HTMLElement} */
  const entry = (color, name) => element("div", {}, swatch(color), spoken(name));
  const legend = byId("legend");
  if (layer.kind === "color") return legend.replaceChildren("The colours of the input file.");
  if (layer.kind === "regions") {
    legend.replaceChildren("Colours match the table's rows.");
  } else if (layer.kind === "categories") {
    legend.replaceChildren(...layer.names.map((name, at) => entry(layer.colors[at], name)));
  } else {
    const ramp = element("div", { className: "ramp" });
    ramp.style.background = `linear-gradient(to right, ${layer.colors.map((color) => `rgb(${color})`)})`;
    const ends = [`≤ ${cellText(layer.low)}`, `≥ ${cellText(layer.high)}`].map((end) =>
      element("span", {}, end),
    );
    legend.replaceChildren(ramp, element("div", { className: "ends" }, ...ends));
  }
  legend.append(entry(layer.missing, "unassigned or unknown"));
}

// The table of regions. Only the rows in sight are in the document, so any number scrolls smoothly.

const ROW_HEIGHT = 24;
/** More rows than the tallest screen shows. */
const ROWS_SHOWN = 50;

class RegionTable {
  #selected = -1;
  #scroller = byId("table");

  /**
   * @param {string[]} headings
   * @param {Cell[][]} rows One per region.
   * @param {Triple[]} colors One per region.
   * @param {{ clicked: (region: number) => void, doubleClicked: () => void }} listener
   */
  constructor(headings, rows, colors, listener) {
    // Most scans leave the columns of some shapes empty.
    const used = [...headings.keys()].filter((column) => rows.some((row) => row[column] !== null));
    this.rows = rows.map((row) => used.map((column) => row[column]));
    this.colors = colors;
    this.listener = listener;
    /** The regions from top to bottom. */
    this.order = [...rows.keys()];
    used.forEach((heading, column) => {
      const button = element(
        "button",
        { onclick: () => this.#sort(column) },
        spoken(headings[heading]),
      );
      byId("headings").append(element("th", {}, button));
    });
    byId("headings").style.height = `${ROW_HEIGHT}px`;
    this.#scroller.hidden = rows.length === 0;
    this.#scroller.onscroll = () => this.#fill();
    this.#scroller.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      listener.clicked(this.order[this.order.indexOf(this.#selected) + step] ?? this.#selected);
    };
    this.#fill();
  }

  /**
   * Marks a region's row and scrolls it into sight.
   * @param {number} region -1 for none.
   */
  select(region) {
    this.#selected = region;
    const scroller = this.#scroller;
    if (region >= 0) {
      const top = this.order.indexOf(region) * ROW_HEIGHT;
      const least = top + 2 * ROW_HEIGHT - scroller.clientHeight;
      scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), top);
    }
    // Rows are marked in place, so that a second click lands on the same row.
    for (const row of byId("rows").querySelectorAll("tr")) {
      if (row.dataset.region) row.ariaSelected = String(Number(row.dataset.region) === region);
    }
  }

  /** @param {number} column */
  #sort(column) {
    const headings = [...byId("headings").children];
    const sign = headings[column].ariaSort === "ascending" ? -1 : 1;
    headings.forEach((heading) => (heading.ariaSort = null));
    headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = this.rows.map(({ [column]: cell }) => (Array.isArray(cell) ? cell.length : cell));
    this.order.sort((a, b) => {
      const [one, other] = [keys[a], keys[b]];
      if (one === other) return a - b;
      // Empty cells come last either way.
      if (one === null || other === null) return one === null ? 1 : -1;
      return one < other ? -sign : sign;
    });
    this.#scroller.scrollTop = 0;
    this.#fill();
  }

  #fill() {
    const first = Math.floor(this.#scroller.scrollTop / ROW_HEIGHT);
    const regions = this.order.slice(first, first + ROWS_SHOWN);
    const gap = (/** @type {number} */ rows) => {
      const made = element("tr", {});
      made.style.height = `${rows * ROW_HEIGHT}px`;
      return made;
    };
    const after = this.order.length - first - regions.length;
    byId("rows").replaceChildren(
      gap(first),
      ...regions.map((region) => this.#row(region)),
      gap(after),
    );
  }

  /** @param {number} region */
  #row(region) {
    const cells = this.rows[region].map((cell) =>
      element("td", { title: String(cell ?? "") }, cellText(cell)),
    );
    if (this.colors[region]) cells[0]?.prepend(swatch(this.colors[region]));
    const row = element("tr", { ariaSelected: String(region === this.#selected) }, ...cells);
    row.onclick = () => this.listener.clicked(region);
    row.ondblclick = this.listener.doubleClicked;
    row.dataset.region = String(region);
    row.style.height = `${ROW_HEIGHT}px`;
    return row;
  }
}

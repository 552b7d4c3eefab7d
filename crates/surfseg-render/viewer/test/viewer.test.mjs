// Opens pages written by the real binary ($SURFSEG) in headless Chromium ($CHROMIUM, or from PATH).

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "surfseg-viewer-"));
const onPath = process.env.PATH.split(delimiter).map((place) => join(place, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: ["--enable-unsafe-swiftshader", "--disable-quic", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const CUBE = `OFF\n8 6 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n1 0 1\n1 1 1\n0 1 1
4 0 3 2 1\n4 4 5 6 7\n4 0 1 5 4\n4 1 2 6 5\n4 2 3 7 6\n4 3 0 4 7\n`;

/** A red PLY cloud in map coordinates: `side` by `side` points over 10 m, with 5 mm of ripple. */
function cloud(side, height) {
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${side * side}
property double x\nproperty double y\nproperty double z
property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n`;
  const body = Buffer.alloc(27 * side * side);
  for (let row = 0; row < side * side; row++) {
    const [x, y] = [row % side, Math.floor(row / side)].map((step) => (10 * step) / side);
    const z = height(x, y) + 0.005 * Math.sin(row * row);
    [5e5 + x, 5.4e6 + y, z].forEach((value, axis) =>
      body.writeDoubleLE(value, 27 * row + 8 * axis),
    );
    body[27 * row + 24] = 220;
  }
  return Buffer.concat([Buffer.from(header), body]);
}
const gable = (x) => -0.5 * Math.abs(x - 4);

/** Runs a command on a new file and opens its page, which must log no error and fetch nothing. */
async function open(context, command, name, content) {
  const [input, output] = [join(folder, name), join(folder, "page.html")];
  writeFileSync(input, content);
  execFileSync(process.env.SURFSEG ?? "surfseg", [...command, input, "-o", output]);
  const page = await browser.newPage({ viewport: { width: 900, height: 600 } });
  page.setDefaultTimeout(90_000);
  const faults = [];
  page.on("console", (message) => {
    if (message.type() === "error" || /INVALID_/.test(message.text())) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()),
  );
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(output).href);
  return page;
}

/** Once the view rests: the shares of the canvas that are drawn, vivid and red, and their middle. */
async function look(page) {
  await page.waitForSelector("body[aria-busy=false]");
  const shot = await page.locator("canvas").screenshot({ style: "nav, #help { display: none }" });
  return page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const seen = { drawn: 0, vivid: 0, red: 0, x: 0 };
    for (let at = 0; at < data.length; at += 4) {
      const [red, green, blue] = data.subarray(at, at + 3);
      if (Math.min(red, green, blue) > 250) continue;
      const share = 4 / data.length;
      seen.drawn += share;
      seen.x += share * ((at / 4) % image.width);
      if (Math.max(red, green, blue) - Math.min(red, green, blue) > 40) seen.vivid += share;
      if (red > 60 && green + blue < 20) seen.red += share;
    }
    return { ...seen, x: seen.x / seen.drawn };
  }, shot.toString("base64"));
}

async function middle(page) {
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  return [x + width / 2, y + height / 2];
}

async function drag(page, button, right, down) {
  const [x, y] = await middle(page);
  await page.mouse.move(x, y);
  await page.mouse.down({ button });
  await page.mouse.move(x + right, y + down);
  await page.mouse.up({ button });
}

const selected = (page) => page.locator("tr[aria-selected=true]");
const firstCells = (page) => page.locator("tr[aria-selected] td:first-child").allTextContents();

test("each face of a coarse cube is drawn, and a click picks it", async (context) => {
  const page = await open(context, ["segment"], "cube.off", CUBE);
  const whole = await look(page);
  assert.ok(whole.vivid > 0.2, JSON.stringify(whole));
  assert.equal((await firstCells(page)).length, 6);

  const [x, y] = await middle(page);
  const picked = new Set();
  for (const [right, down] of [
    [0, -110],
    [-60, 60],
    [110, 40],
  ]) {
    await page.keyboard.press("Escape");
    await look(page);
    await page.mouse.click(x + right, y + down);
    picked.add(await selected(page).getAttribute("data-region"));
    const share = (await look(page)).vivid / whole.vivid;
    assert.ok(share > 0.1 && share < 0.6, `one face is ${share} of the cube`);
  }
  assert.equal(picked.size, 3);
  const hidden = ["0", "1", "2", "3"].find((region) => !picked.has(region));
  await page.locator(`tr[data-region='${hidden}']`).click();
  assert.ok((await look(page)).vivid > 0.1 * whole.vivid, "a face at the back shows through");
  await page.keyboard.press("Escape");
  assert.equal(await selected(page).count(), 0);
});

test("a roof in map coordinates turns, pans and zooms", async (context) => {
  const page = await open(context, ["segment"], "roof.ply", cloud(60, gable));
  const start = await look(page);
  assert.ok(start.vivid > 0.2, JSON.stringify(start));
  await page.mouse.move(...(await middle(page)));
  await page.mouse.wheel(0, 350);
  await page.waitForSelector("body[aria-busy=true]");
  const far = await look(page);
  assert.ok(Math.abs(far.drawn / start.drawn - 0.25) < 0.05);
  await drag(page, "right", 80, 0);
  assert.ok(Math.abs((await look(page)).x - far.x - 80) < 2);
  await drag(page, "left", 0, -90);
  assert.ok((await look(page)).drawn < 0.8 * far.drawn, "a roof seen from lower down is smaller");
  await page.getByText("Reset view").click();
  assert.deepEqual(await look(page), start);
});

test("rows sort and select, and each layer has its legend", async (context) => {
  const page = await open(context, ["segment"], "roof.ply", cloud(60, gable));
  const whole = await look(page);
  await page.getByRole("button", { name: "points", exact: true }).click();
  assert.deepEqual(await firstCells(page), ["1", "0"]);
  await page.locator("tr[data-region='1']").click();
  const share = (await look(page)).vivid / whole.vivid;
  assert.ok(share > 0.1 && share < 0.6, `the smaller side is ${share} of the roof`);
  await page.keyboard.press("Escape");

  for (const [layer, legend] of [
    ["shape", /plane/],
    ["deviation", /≤ -0\.00/],
    ["original colour", /input/],
  ]) {
    await page.getByLabel(layer, { exact: true }).check();
    await look(page);
    assert.match(await page.textContent("#legend"), legend);
  }
  assert.ok((await look(page)).red > 0.9 * whole.drawn);
});

test("a number of several digits is not cut off by its swatch", async (context) => {
  const triangle = (at) => `v ${3 * at} 0 0\nv ${3 * at + 1} 0 0\nv ${3 * at} 1 0\nf -3 -2 -1\n`;
  const triangles = Array.from({ length: 12 }, (_, at) => triangle(at));
  const page = await open(context, ["segment"], "apart.obj", triangles.join(""));
  await look(page);
  const cell = page.locator("tr[data-region='11'] td:first-child");
  const room = await cell.evaluate((td) => {
    const digits = document.createRange();
    digits.selectNode(td.lastChild);
    const edge = td.getBoundingClientRect().right - parseFloat(getComputedStyle(td).paddingRight);
    return edge - digits.getBoundingClientRect().right;
  });
  assert.ok(room > -1, `${room} pixels`);
});

test("curvature classes come with regions to pick", async (context) => {
  const dome = cloud(50, (x, y) => -0.08 * ((x - 5) ** 2 + (y - 5) ** 2));
  const page = await open(context, ["curvature"], "dome.ply", dome);
  assert.ok((await look(page)).drawn > 0.2);
  assert.match(await page.textContent("#legend"), /dome.*saddle/);
  await page.mouse.click(...(await middle(page)));
  assert.match(await selected(page).textContent(), /dome|cup/);
});

test("a file's name stays text", async (context) => {
  const name = "<!--<script><img src=x>&amp;$&.off";
  const page = await open(context, ["segment"], name, CUBE);
  await look(page);
  assert.ok((await page.textContent("h1")).includes(name));
  assert.ok((await page.textContent("#command")).includes(name));
  assert.equal(await page.locator("img").count(), 0);
});

test("a larger scan is thinned, and the page says so", async (context) => {
  const page = await open(
    context,
    ["segment", "--shapes", "plane"],
    "large.ply",
    cloud(1030, gable),
  );
  assert.ok((await look(page)).vivid > 0.2);
  assert.match(await page.textContent("#notice"), /Thinned for display from 1,060,900/);
  assert.ok(statSync(join(folder, "page.html")).size < 25e6);
});

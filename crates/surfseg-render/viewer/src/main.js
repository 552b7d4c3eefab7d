// Joins the parts.

/** How long the view must rest before it is drawn again, anti-aliased. */
const REST_MILLISECONDS = 200;

/**
 * Returns the function that asks for a new frame.
 * @param {Renderer} renderer
 */
function frameScheduler(renderer) {
  let [frame, rest] = [0, 0];
  return () => {
    document.body.ariaBusy = "true";
    cancelAnimationFrame(frame);
    clearTimeout(rest);
    frame = requestAnimationFrame(() => {
      renderer.draw(1);
      rest = setTimeout(() => {
        renderer.draw(2);
        document.body.ariaBusy = "false";
      }, REST_MILLISECONDS);
    });
  };
}

/** @param {Page} page */
async function openPage(page) {
  showSummary(page);
  const regionLayer = page.layers.find((layer) => layer.kind === "regions");
  const rows = JSON.parse(new TextDecoder().decode(await unpackBytes(page.rows)));
  const geometry = await unpackGeometry(page.geometry);
  const regions = regionLayer
    ? await unpackIntegers(regionLayer.values)
    : new Int32Array(geometry.positions.length / 3).fill(-1);

  const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
  const camera = new Camera(page.view);
  const renderer = new Renderer(canvas, camera, geometry, regions);
  const redraw = frameScheduler(renderer);

  /** @param {number} region */
  function select(region) {
    renderer.selected = region;
    table.select(region);
    byId("focus").toggleAttribute("disabled", region < 0);
    redraw();
  }

  function zoomToSelection() {
    if (renderer.selected < 0) return;
    const wanted = regions.map((region) => Number(region === renderer.selected));
    const { triangles } = geometry;
    for (let at = 0; at < triangles.length; at += 3) {
      if (regions[triangles[at + 2]] === renderer.selected)
        wanted[triangles[at]] = wanted[triangles[at + 1]] = 1;
    }
    camera.frame(geometry.positions, (vertex) => wanted[vertex] === 1, canvas, 0.6);
    redraw();
  }

  function resetView() {
    camera.resetDirection();
    camera.frame(geometry.positions, (_, point) => dot(point, point) < 1.001, canvas, 0.9);
    redraw();
  }

  /** @type {Layer | undefined} */
  let shown;
  /** @param {Layer} layer */
  async function showLayer(layer) {
    shown = layer;
    document.body.ariaBusy = "true";
    const colors = await unpackColors(layer);
    if (shown !== layer) return;
    renderer.setColors(colors, layer.kind);
    showLegend(layer);
    redraw();
  }

  const listener = { moved: redraw, clicked: select, doubleClicked: zoomToSelection };
  const table = new RegionTable(page.headings, rows, regionLayer?.colors ?? [], listener);
  attachControls(renderer, listener);
  byId("reset").onclick = resetView;
  byId("focus").onclick = zoomToSelection;
  addEventListener("keydown", (event) => event.key === "Escape" && select(-1));
  canvas.addEventListener("webglcontextlost", () => {
    byId("notice").textContent = "The browser has stopped drawing. Reload the page.";
  });

  const cut = page.view.ceiling ?? Infinity;
  renderer.ceiling = cut;
  byId("ceiling").hidden = cut === Infinity;
  byId("ceiling").onchange = () => {
    renderer.ceiling = renderer.ceiling === cut ? Infinity : cut;
    redraw();
  };

  showOmissions(page);
  showLayers(page.layers, showLayer);
  if (page.layers.length > 0) await showLayer(page.layers[0]);
  resetView();
  new ResizeObserver(redraw).observe(canvas);
}

openPage(JSON.parse(byId("data").textContent ?? "")).catch((error) => {
  byId("notice").textContent = error.message;
  console.error(error);
});

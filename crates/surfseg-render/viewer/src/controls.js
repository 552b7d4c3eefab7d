// Mouse, pen and fingers on the canvas.

const RADIANS_PER_PIXEL = 0.007;
/** A pointer that travels fewer pixels than this has clicked. */
const CLICK_TRAVEL = 5;

/**
 * @param {Renderer} renderer
 * @param {{ moved: () => void, clicked: (region: number) => void, doubleClicked: () => void }} listener
 */
function attachControls(renderer, listener) {
  const { canvas, camera } = renderer;
  /** Where each pressed pointer last was. @type {Map<number, [number, number]>} */
  const pressed = new Map();
  /** @type {ReturnType<Renderer["pick"]>} */
  let grabbed = null;
  let pivot = camera.target;
  let travel = 0;

  /** @type {(event: MouseEvent) => [number, number]} */
  const place = (event) => [
    event.offsetX - canvas.clientWidth / 2,
    event.offsetY - canvas.clientHeight / 2,
  ];

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, place(event));
    grabbed = renderer.pick(...place(event));
    pivot = (grabbed ?? renderer.pick(0, 0))?.point ?? camera.target;
    travel = pressed.size > 1 || event.button !== 0 ? Infinity : 0;
  });

  canvas.addEventListener("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) return;
    const now = place(event);
    const [x, y] = [now[0] - last[0], now[1] - last[1]];
    const other = [...pressed.values()].find((pointer) => pointer !== last);
    pressed.set(event.pointerId, now);
    travel += Math.hypot(x, y);
    if (other) {
      const gap = (/** @type {number[]} */ to) =>
        Math.max(Math.hypot(to[0] - other[0], to[1] - other[1]), 1);
      camera.pan(x / 2, y / 2);
      camera.zoom(gap(now) / gap(last), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
    } else if (event.shiftKey || event.buttons !== 1) {
      camera.pan(x, y);
    } else {
      camera.orbit(pivot, x * RADIANS_PER_PIXEL, y * RADIANS_PER_PIXEL);
    }
    listener.moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travel < CLICK_TRAVEL)
      listener.clicked(grabbed?.region ?? -1);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("dblclick", listener.doubleClicked);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-pixels / 500), ...place(event));
    listener.moved();
  });
}

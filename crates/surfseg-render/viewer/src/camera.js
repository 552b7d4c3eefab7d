// A parallel camera that turns about the scan's vertical.

/** @type {(a: Triple, b: Triple) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Triple, b: Triple) => Triple} */
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

/** @type {(...terms: [Triple, number][]) => Triple} */
const weightedSum = (...terms) =>
  terms.reduce(
    ([x, y, z], [v, weight]) => [x + v[0] * weight, y + v[1] * weight, z + v[2] * weight],
    /** @type {Triple} */ ([0, 0, 0]),
  );

/** @type {(v: Triple, axis: Triple, radians: number) => Triple} */
const rotated = (v, axis, radians) =>
  weightedSum(
    [v, Math.cos(radians)],
    [cross(axis, v), Math.sin(radians)],
    [axis, dot(axis, v) * (1 - Math.cos(radians))],
  );

/** Limits of the zoom, in pixels per radius of the scan. */
const SCALES = [4, 1e6];

class Camera {
  /** @param {StartView} start */
  constructor(start) {
    this.start = start;
    this.right = start.right;
    this.towardsEye = start.towardsEye;
    /** What the middle of the picture shows. @type {Triple} */
    this.target = [0, 0, 0];
    /** CSS pixels per unit of length. */
    this.scale = 1;
  }

  get up() {
    return cross(this.towardsEye, this.right);
  }

  resetDirection() {
    this.right = this.start.right;
    this.towardsEye = this.start.towardsEye;
  }

  /**
   * Fills a share of the canvas with the vertices that are wanted, if there are any.
   * @param {Float32Array} positions
   * @param {(vertex: number, point: Triple) => boolean} wanted
   * @param {HTMLElement} canvas
   * @param {number} share
   */
  frame(positions, wanted, canvas, share) {
    const axes = [this.right, this.up, this.towardsEye];
    const low = [Infinity, Infinity, Infinity];
    const high = low.map((x) => -x);
    for (let at = 0; at < positions.length; at += 3) {
      /** @type {Triple} */
      const point = [positions[at], positions[at + 1], positions[at + 2]];
      if (!wanted(at / 3, point)) continue;
      for (let axis = 0; axis < 3; axis++) {
        const along = dot(point, axes[axis]);
        low[axis] = Math.min(low[axis], along);
        high[axis] = Math.max(high[axis], along);
      }
    }
    if (low[0] === Infinity) return;
    const [x, y, z] = low.map((end, axis) => (end + high[axis]) / 2);
    this.target = weightedSum([axes[0], x], [axes[1], y], [axes[2], z]);
    const fit = Math.min(
      canvas.clientWidth / (high[0] - low[0]),
      canvas.clientHeight / (high[1] - low[1]),
    );
    this.scale = Math.min(share * fit, SCALES[1]);
  }

  /**
   * Turns the scan about a point, which stays where it is on the screen.
   * @param {Triple} pivot
   * @param {number} yaw Radians.
   * @param {number} pitch Radians.
   */
  orbit(pivot, yaw, pitch) {
    const { right } = this;
    const turned = (/** @type {Triple} */ v) =>
      rotated(rotated(v, right, -pitch), this.start.vertical, -yaw);
    const unit = (/** @type {Triple} */ v) => weightedSum([v, 1 / Math.hypot(...v)]);
    this.target = weightedSum([pivot, 1], [turned(weightedSum([this.target, 1], [pivot, -1])), 1]);
    this.towardsEye = unit(turned(this.towardsEye));
    this.right = unit(turned(right));
  }

  /**
   * Moves the scan by pixels, rightwards and downwards.
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.target = weightedSum(
      [this.target, 1],
      [this.right, -x / this.scale],
      [this.up, y / this.scale],
    );
  }

  /**
   * Zooms about a pixel, counted from the middle of the picture.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  zoom(factor, x, y) {
    this.pan(-x, -y);
    this.scale = Math.min(Math.max(this.scale * factor, SCALES[0]), SCALES[1]);
    this.pan(x, y);
  }

  /**
   * The point at a pixel, counted from the middle, and a distance from the target towards the eye.
   * @param {number} x
   * @param {number} y
   * @param {number} height
   */
  pointAt(x, y, height) {
    const { target, right, up, towardsEye, scale } = this;
    return weightedSum([target, 1], [right, x / scale], [up, -y / scale], [towardsEye, height]);
  }
}

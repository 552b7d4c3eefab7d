// Draws the surface with WebGL 2, and says what is seen at a pixel.

/** The locations of the vertex shader's inputs. */
const ATTRIBUTES = { position: 0, color: 1, region: 2, radius: 3 };

class Renderer {
  /** The selected region, or -1. */
  selected = -1;
  /** Nothing above this height is drawn. */
  ceiling = Infinity;
  /** Whether colours blend across a triangle. */
  #blends = false;
  #borderInk = 0;
  /** Pixels per CSS pixel in the last frame. */
  #density = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Geometry} geometry
   * @param {Int32Array} regions Of each vertex.
   */
  constructor(canvas, camera, geometry, regions) {
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false, alpha: false });
    if (!gl) throw new Error("This browser has no WebGL 2, so the surface cannot be drawn.");
    this.gl = gl;
    this.canvas = canvas;
    this.camera = camera;
    this.geometry = geometry;
    this.isCloud = geometry.triangles.length === 0;
    this.surface = this.#link(SURFACE_VERTEX, this.isCloud ? CLOUD_FRAGMENT : MESH_FRAGMENT);
    this.screen = this.#link(SCREEN_VERTEX, SCREEN_FRAGMENT);
    this.framebuffer = gl.createFramebuffer();
    this.depths = gl.createRenderbuffer();
    gl.bindTexture(gl.TEXTURE_2D, (this.pixels = gl.createTexture()));
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.enable(gl.DEPTH_TEST);

    this.buffers = Object.values(ATTRIBUTES).map(() => gl.createBuffer());
    this.vertices = gl.createVertexArray();
    this.#upload(ATTRIBUTES.position, 3, geometry.positions);
    this.#upload(ATTRIBUTES.region, 1, new Float32Array(regions));
    if (this.isCloud) this.#upload(ATTRIBUTES.radius, 1, geometry.radii);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, geometry.triangles, gl.STATIC_DRAW);
    gl.vertexAttrib3f(ATTRIBUTES.color, 214, 206, 192);
    this.#resize(1, 1);
  }

  /**
   * @param {Uint8Array} colors
   * @param {Layer["kind"]} kind
   */
  setColors(colors, kind) {
    this.#upload(ATTRIBUTES.color, 3, colors);
    this.#blends = kind === "ramp" || kind === "color";
    const ink = { regions: 0.65, categories: 0.4, ramp: 0.2, color: 0 }[kind];
    this.#borderInk = this.isCloud ? ink / 2 : ink;
  }

  /** @param {number} density Pixels per CSS pixel. */
  draw(density) {
    const { gl, canvas, camera, geometry } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(Math.round(side * density), 1),
    );
    if (width !== canvas.width || height !== canvas.height) this.#resize(width, height);
    this.#density = density;

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    let uniform = this.#use(this.surface);
    gl.uniformMatrix3fv(uniform("axes"), false, [
      ...camera.right,
      ...camera.up,
      ...camera.towardsEye,
    ]);
    gl.uniform3fv(uniform("target"), camera.target);
    gl.uniform2f(uniform("size"), width, height);
    gl.uniform4f(
      uniform("ceiling"),
      ...camera.start.vertical,
      Math.min(this.ceiling, 2 * geometry.reach),
    );
    gl.uniform1i(uniform("blends"), Number(this.#blends));
    gl.bindVertexArray(this.vertices);
    if (this.isCloud) gl.drawArrays(gl.POINTS, 0, geometry.radii.length);
    else gl.drawElements(gl.TRIANGLES, geometry.triangles.length, gl.UNSIGNED_INT, 0);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    uniform = this.#use(this.screen);
    gl.uniform1f(uniform("density"), density);
    gl.uniform1f(uniform("borderInk"), this.#borderInk);

    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /**
   * What the last frame shows nearest to a CSS pixel, counted from the middle of the canvas.
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    const { gl, canvas } = this;
    // A click between the points of a cloud still hits one.
    const slack = Math.ceil(4 * this.#density);
    const side = 2 * slack + 1;
    const left = Math.floor(canvas.width / 2 + x * this.#density) - slack;
    const bottom = Math.floor(canvas.height / 2 - y * this.#density) - slack;
    const stored = new Uint32Array(4 * side * side);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.readPixels(left, bottom, side, side, gl.RGBA_INTEGER, gl.UNSIGNED_INT, stored);
    const distance = (/** @type {number} */ at) =>
      Math.hypot((at % side) - slack, Math.floor(at / side) - slack);
    const hits = [...Array(side * side).keys()].filter((at) => stored[4 * at + 1] > 0);
    if (hits.length === 0) return null;
    const [at] = hits.sort((a, b) => distance(a) - distance(b));
    const height =
      new Float32Array(stored.buffer)[4 * at + 2] / (this.camera.scale * this.#density);
    return { region: stored[4 * at + 1] - 2, point: this.camera.pointAt(x, y, height) };
  }

  /**
   * Sets the uniforms that both passes have, and returns the look-up for the others.
   * @param {WebGLProgram} program
   */
  #use(program) {
    const { gl, camera } = this;
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(program, name);
    gl.useProgram(program);
    gl.uniform1f(uniform("selected"), this.selected);
    gl.uniform1i(uniform("isCloud"), Number(this.isCloud));
    gl.uniform1f(uniform("scale"), camera.scale * this.#density);
    gl.uniform1f(uniform("depthRange"), 2 * this.geometry.reach + Math.hypot(...camera.target));
    return uniform;
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  #resize(width, height) {
    const { gl } = this;
    Object.assign(this.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RGBA32UI,
      width,
      height,
      0,
      gl.RGBA_INTEGER,
      gl.UNSIGNED_INT,
      null,
    );
    gl.bindRenderbuffer(gl.RENDERBUFFER, this.depths);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.pixels, 0);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, this.depths);
  }

  /**
   * @param {number} attribute
   * @param {number} components
   * @param {Float32Array | Uint8Array} values
   */
  #upload(attribute, components, values) {
    const { gl } = this;
    gl.bindVertexArray(this.vertices);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[attribute]);
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
    const type = values instanceof Uint8Array ? gl.UNSIGNED_BYTE : gl.FLOAT;
    gl.vertexAttribPointer(attribute, components, type, false, 0, 0);
    gl.enableVertexAttribArray(attribute);
  }

  /** @param {string[]} sources Of the vertex shader and the fragment shader. */
  #link(...sources) {
    const { gl } = this;
    const program = gl.createProgram();
    const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage, at) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
      gl.shaderSource(shader, SHADER_HEADER + sources[at]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(
        `The surface cannot be drawn: ${logs.join("")}${gl.getProgramInfoLog(program)}`,
      );
    }
    return program;
  }
}

// The inverse of src/page/pack.rs.

/** @param {Packed} packed */
async function unpackBytes(packed) {
  const text = atob(packed);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Packed} packed */
async function unpackIntegers(packed) {
  const bytes = await unpackBytes(packed);
  const values = new Int32Array(bytes.length);
  let [count, value, bits, shift] = [0, 0, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    bits |= (bytes[at] & 0x7f) << shift;
    shift += 7;
    if (bytes[at] < 0x80) {
      value += (bits >>> 1) ^ -(bits & 1);
      values[count++] = value;
      bits = shift = 0;
    }
  }
  return values.subarray(0, count);
}

/**
 * Interleaves one array per component.
 * @param {Packed[]} components
 */
async function unpackTriples(components) {
  const arrays = await Promise.all(components.map(unpackIntegers));
  const triples = new Int32Array(3 * arrays[0].length);
  arrays.forEach((values, component) => {
    for (let at = 0; at < values.length; at++) triples[3 * at + component] = values[at];
  });
  return triples;
}

/**
 * @param {PackedGeometry} packed
 * @returns {Promise<Geometry>}
 */
async function unpackGeometry({ step, reach, positions, triangles, sizes }) {
  return {
    reach,
    positions: new Float32Array(await unpackTriples(positions)).map((steps) => steps * step),
    triangles: new Uint32Array((await unpackTriples(triangles)).buffer),
    radii: new Float32Array(await unpackIntegers(sizes)).map((size) => step * 2 ** (size / 8)),
  };
}

/**
 * Red, green and blue of each vertex.
 * @param {Layer} layer
 */
async function unpackColors(layer) {
  if (layer.kind === "color") return new Uint8Array(await unpackTriples(layer.channels));
  const values = await unpackIntegers(layer.values);
  const colors = new Uint8Array(3 * values.length);
  values.forEach((value, vertex) => {
    const color = (value >= 0 && layer.colors[value]) || layer.missing;
    for (let channel = 0; channel < 3; channel++) colors[3 * vertex + channel] = color[channel];
  });
  return colors;
}

// The data that src/page/mod.rs writes into the page.

/** Deflated and in Base64: see unpack.js. */
type Packed = string;
type Triple = [number, number, number];
type Cell = null | number | string | number[];

interface Page {
  title: string;
  command: string;
  summary: [string, Cell][];
  thinned: { from: number; to: number } | null;
  /** Points left out for lying far from the rest. */
  strays: number;
  view: StartView;
  geometry: PackedGeometry;
  layers: Layer[];
  headings: string[];
  /** JSON of `Cell[][]`. */
  rows: Packed;
}

interface StartView {
  right: Triple;
  towardsEye: Triple;
  vertical: Triple;
  /** The height along `vertical` at which a room is cut open. */
  ceiling: number | null;
}

/** The scan is centred on the origin and scaled to a radius of one, stray points aside. */
interface PackedGeometry {
  /** The unit of the positions. */
  step: number;
  /** No coordinate is larger. */
  reach: number;
  /** One array per axis. */
  positions: Packed[];
  /** One array per corner. A triangle shows the labels of its last corner. */
  triangles: Packed[];
  /** For a cloud: 8 log2(radius / step) of each point. */
  sizes: Packed;
}

interface Geometry {
  reach: number;
  positions: Float32Array;
  triangles: Uint32Array;
  radii: Float32Array;
}

interface PaletteLayer {
  name: string;
  /** For each vertex an index into `colors`, or -1. */
  values: Packed;
  colors: Triple[];
  missing: Triple;
}

type Layer =
  | (PaletteLayer & { kind: "regions" })
  | (PaletteLayer & { kind: "categories"; names: string[] })
  | (PaletteLayer & { kind: "ramp"; low: number; high: number })
  | { kind: "color"; name: string; channels: Packed[] };

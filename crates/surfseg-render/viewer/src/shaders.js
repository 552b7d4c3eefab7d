// Two passes. The first stores, for each pixel: colour, region + 2 (0 where nothing is), height
// towards the eye, and the radius of a cloud's disc. The second lights that and draws borders.

const SHADER_HEADER = `#version 300 es
precision highp float;
precision highp int;
uniform bool isCloud;
// Pixels per unit of length.
uniform float scale;
uniform float depthRange, selected;

float lit(vec3 normal) {
  return 0.44 + 0.44 * max(dot(normal, vec3(-0.45, 0.65, 0.61)), 0.0) + 0.2 * normal.z;
}
`;

const SURFACE_VERTEX = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
layout(location = 2) in float region;
layout(location = 3) in float radius;
uniform mat3 axes;
uniform vec3 target;
uniform vec2 size;
// The vertical, and the height above which nothing is drawn.
uniform vec4 ceiling;
out vec3 seen, blendedColor;
out float overhead;
flat out vec3 ownColor;
flat out float ownRegion, discRadius;

void main() {
  seen = (position - target) * axes * scale;
  blendedColor = ownColor = color;
  ownRegion = region;
  overhead = dot(position, ceiling.xyz) - ceiling.w;
  discRadius = clamp(radius * scale, 0.9, 48.0);
  gl_PointSize = 2.0 * discRadius;
  gl_Position = vec4(2.0 * seen.xy / size, -seen.z / scale / depthRange, 1.0);
}`;

const SURFACE_INPUTS = `
uniform bool blends;
in vec3 seen, blendedColor;
in float overhead;
flat in vec3 ownColor;
flat in float ownRegion, discRadius;
out uvec4 stored;

void store(float brightness, float radius, float depth) {
  // The selection takes the nearer half of the depths, so that nothing hides it.
  bool isSelected = selected >= 0.0 && ownRegion == selected;
  if (overhead > 0.0 && !isSelected) discard;
  gl_FragDepth = depth / 2.0 + (isSelected ? 0.0 : 0.5);
  uvec3 color = uvec3(min((blends ? blendedColor : ownColor) * brightness, 255.0));
  uint rgb = color.r | color.g << 8 | color.b << 16;
  stored = uvec4(rgb, uint(ownRegion + 2.0), floatBitsToUint(seen.z), floatBitsToUint(radius));
}`;

const MESH_FRAGMENT = `${SURFACE_INPUTS}
void main() {
  store(lit(normalize(cross(dFdx(seen), dFdy(seen)))), 0.0, gl_FragCoord.z);
}`;

const CLOUD_FRAGMENT = `${SURFACE_INPUTS}
void main() {
  vec2 offset = 2.0 * gl_PointCoord - 1.0;
  float squared = dot(offset, offset);
  if (squared > 1.0) discard;
  // Discs curve away at the rim, so that overlapping ones meet halfway.
  store(1.0, discRadius, gl_FragCoord.z + squared * discRadius / scale / depthRange);
}`;

const SCREEN_VERTEX = `
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}`;

const SCREEN_FRAGMENT = `
uniform highp usampler2D pixels;
// Pixels per CSS pixel.
uniform float density;
uniform float borderInk;
out vec4 result;

uvec4 at(vec2 offset) {
  ivec2 place = clamp(ivec2(gl_FragCoord.xy + offset), ivec2(0), textureSize(pixels, 0) - 1);
  return texelFetch(pixels, place, 0);
}

void main() {
  uvec4 here = at(vec2(0.0));
  result = vec4(1.0);
  if (here.y == 0u) return;
  vec3 color = vec3(here.xxx >> uvec3(0, 8, 16) & 255u) / 255.0;
  float height = uintBitsToFloat(here.z), radius = uintBitsToFloat(here.w);
  float reach = max(2.5 * radius, 3.0 * density), shadow = 0.0;
  vec2 slope = vec2(0.0);
  bool onBorder = false;
  for (int turn = 0; turn < 4; turn++) {
    vec2 way = vec2(cos(0.7854 * float(turn)), sin(0.7854 * float(turn)));
    onBorder = onBorder || at(way).y != here.y || (density > 1.0 && at(-way).y != here.y);
    uvec4 ahead = at(way * reach), behind = at(-way * reach);
    if (ahead.y == 0u || behind.y == 0u) continue;
    vec2 rise = uintBitsToFloat(uvec2(ahead.z, behind.z)) - height;
    float sunk = max((rise.x + rise.y) / 2.0 - 2.0 * radius, 0.0);
    shadow += sunk / (sunk + 2.0 * reach);
    // A steeper step leads to another surface, before or behind this one.
    vec2 same = step(abs(rise), vec2(4.0 * reach));
    slope += way * (rise.x * same.x - rise.y * same.y) / max(same.x + same.y, 1.0) / (2.0 * reach);
  }
  if (isCloud) color *= lit(normalize(vec3(-slope, 1.0)));
  color *= 1.0 - 0.11 * shadow;
  bool isSelected = selected >= 0.0 && here.y == uint(selected + 2.0);
  if (onBorder && here.y > 1u) color *= isSelected && !isCloud ? 0.0 : 1.0 - borderInk;
  if (selected >= 0.0 && !isSelected) color = mix(color, vec3(0.5 + dot(color, vec3(0.17))), 0.85);
  result.rgb = color;
}`;

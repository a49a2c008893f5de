export type Point = readonly [x: number, y: number];
/** A colour, at a share of the way along a gradient. */
export type Stop = readonly [offset: number, colour: string, opacity?: number];

type Attributes = Record<string, string | number>;

/** The colour that is `share` of the way from one `#rrggbb` to another. */
export function mix(from: string, to: string, share: number): string {
  const channels = [1, 3, 5].map((at) => {
    const read = (colour: string): number => parseInt(colour.slice(at, at + 2), 16);
    const value = Math.round(read(from) + (read(to) - read(from)) * share);
    return value.toString(16).padStart(2, '0');
  });
  return `#${channels.join('')}`;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: Math.round(count) }, (_, index) => make(index));
}

export function pathThrough(points: readonly Point[]): string {
  return `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(' ')}`;
}

function written(attributes: Attributes): string {
  return Object.entries(attributes)
    .map(([name, value]) => `${name}="${value}"`)
    .join(' ');
}

/**
 * An SVG that is painted from back to front, and is the same for the same seed. Softness comes from
 * gradients alone, because blur and turbulence filters would take most of the demo's start-up.
 */
export class Canvas {
  readonly height = 1000;
  readonly width: number;
  private readonly parts: string[] = [];
  private readonly gradients = new Map<string, string>();
  private state: number;

  constructor(aspect: number, seed: number) {
    this.width = this.height * aspect;
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** Mulberry32. */
  random(least = 0, most = 1): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return least + (((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * (most - least);
  }

  /** Roughly normal around 0, and never beyond `reach`. */
  scatter(reach: number): number {
    return ((this.random(-1, 1) + this.random(-1, 1) + this.random(-1, 1)) / 3) * reach;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random(0, choices.length))] as T;
  }

  /** Some x between two shares of the width. */
  across(least = 0, most = 1): number {
    return this.random(least, most) * this.width;
  }

  /** Fractal noise of about -1 to 1. At a `roughness` of 0.5 it looks like rock. */
  noise(wavelength: number, roughness: number): (x: number) => number {
    const knots = times(256, () => this.random(-1, 1));
    const octave = (position: number): number => {
      const knot = Math.floor(position);
      const [left = 0, right = 0] = [knots[knot & 255], knots[(knot + 1) & 255]];
      const share = position - knot;
      return left + (right - left) * (roughness < 0.4 ? share * share * (3 - 2 * share) : share);
    };
    return (x) =>
      times(7, (n) => octave((x / wavelength) * 2 ** n + n * 37.3) * roughness ** n).reduce(
        (sum, part) => sum + part,
      );
  }

  /** A vertical gradient between two heights, to fill with. */
  fade(top: number, bottom: number, ...stops: Stop[]): string {
    const line = `gradientUnits="userSpaceOnUse" x1="0" x2="0" y1="${top}" y2="${bottom}"`;
    return this.gradient('linearGradient', line, stops);
  }

  /** A gradient from the middle of whatever it fills. */
  radial(...stops: Stop[]): string {
    return this.gradient('radialGradient', '', stops);
  }

  add(tag: string, attributes: Attributes): void {
    this.parts.push(`<${tag} ${written(attributes)}/>`);
  }

  group(attributes: Attributes, paint: () => void): void {
    this.parts.push(`<g ${written(attributes)}>`);
    paint();
    this.parts.push('</g>');
  }

  /** Paints around an origin of its own. */
  place([x, y]: Point, scale: number, degrees: number, paint: () => void): void {
    this.group({ transform: `translate(${x} ${y}) rotate(${degrees}) scale(${scale})` }, paint);
  }

  rect(x: number, y: number, width: number, height: number, fill: string, opacity = 1): void {
    this.add('rect', { x, y, width, height, fill, 'fill-opacity': opacity });
  }

  band(top: number, bottom: number, fill: string): void {
    this.rect(0, top, this.width, bottom - top, fill);
  }

  oval([cx, cy]: Point, rx: number, ry: number, fill: string, opacity = 1): void {
    this.add('ellipse', { cx, cy, rx, ry, fill, 'fill-opacity': opacity });
  }

  shape(d: string, fill: string, opacity = 1): void {
    this.add('path', { d, fill, 'fill-opacity': opacity });
  }

  line(d: string, stroke: string, width: number, opacity = 1): void {
    const ends = { 'stroke-linecap': 'round', 'stroke-linejoin': 'round' };
    const pen = { stroke, 'stroke-width': width, 'stroke-opacity': opacity };
    this.add('path', { d, fill: 'none', ...pen, ...ends });
  }

  glow(at: Point, rx: number, ry: number, colour: string, opacity: number): void {
    const falloff = [1, 0.62, 0.3, 0.11, 0.03, 0].map((share, n): Stop => [n / 5, colour, share]);
    this.oval(at, rx, ry, this.radial(...falloff), opacity);
  }

  toSvg(widthPixels: number, heightPixels: number): string {
    const size = `width="${widthPixels}" height="${heightPixels}" preserveAspectRatio="none"`;
    const box = `viewBox="0 0 ${this.width} ${this.height}"`;
    return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${box}>${this.parts.join('')}</svg>`;
  }

  private gradient(tag: string, geometry: string, stops: Stop[]): string {
    const listed = stops.map(
      ([offset, colour, opacity = 1]) =>
        `<stop offset="${offset}" stop-color="${colour}" stop-opacity="${opacity}"/>`,
    );
    const body = `${geometry}>${listed.join('')}</${tag}>`;
    let id = this.gradients.get(body);
    if (id === undefined) {
      id = `g${this.gradients.size}`;
      this.gradients.set(body, id);
      this.parts.push(`<${tag} id="${id}" ${body}`);
    }
    return `url(#${id})`;
  }
}

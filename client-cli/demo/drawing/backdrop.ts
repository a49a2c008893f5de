import { type Canvas, mix, pathThrough, type Point, times } from './canvas';
import type { Light } from './light';

export function sky(c: Canvas, light: Light, horizon: number): void {
  const stops = [
    [0, light.zenith],
    [0.58, light.sky],
    [1, light.horizon],
  ] as const;
  c.band(0, c.height, c.fade(0, horizon, ...stops));
  if (!light.isDark) return;
  times(c.width / 5, () => {
    const [y, size] = [c.random(0, horizon * 0.7), 0.6 + c.random() ** 6 * 1.6];
    c.oval([c.across(), y], size, size, '#ffffff', c.random(0.1, 0.9) * (1 - y / (horizon * 0.7)));
  });
}

export function sun(c: Canvas, light: Light, at: Point, radius: number): void {
  c.glow(at, 900, 620, light.horizon, light.isDark ? 0.4 : 0.75);
  c.glow(at, radius * 6, radius * 6, light.sun, light.isDark ? 0.4 : 0.85);
  c.oval(at, radius, radius, light.sun);
}

/** Banks of wisps, dark on top and lit from below. */
export function clouds(c: Canvas, light: Light, top: number, bottom: number): void {
  const lit = mix(light.horizon, light.sun, 0.3);
  const dark = mix(light.zenith, light.sky, 0.45);
  times(c.width / 230, () => {
    const [x, y, reach] = [c.across(), c.random(top, bottom), c.random(220, 480)];
    times(26, () => {
      const [along, below] = [c.scatter(reach), c.scatter(42)];
      const at: Point = [x + along, y + below - along * 0.06];
      c.glow(at, c.random(50, 210), c.random(5, 20), below > -6 ? lit : dark, c.random(0.2, 0.5));
    });
  });
}

export function fog(c: Canvas, colour: string, y: number, opacity: number): void {
  times(c.width / 330, () => {
    c.glow([c.across(), y + c.scatter(50)], c.random(300, 620), c.random(35, 80), colour, opacity);
  });
}

export function outline(c: Canvas, heightAt: (x: number) => number): Point[] {
  return times(c.width / 4 + 2, (step): Point => [step * 4, heightAt(step * 4)]);
}

/** Fills all that is below a line. */
export function ground(c: Canvas, heightAt: (x: number) => number, fill: string): void {
  c.shape(`${pathThrough(outline(c, heightAt))}V${c.height}H0Z`, fill);
}

/** The colour of land, from 0 at the horizon to 1 at one's feet. */
export function hazed(light: Light, nearness: number): string {
  const air = mix(mix(light.horizon, light.sky, 0.6), light.zenith, Math.min(1, 0.2 + nearness));
  return mix(air, light.shade, nearness ** 1.3);
}

/** Ranges, one behind another, with haze in their valleys. */
export function ranges(c: Canvas, light: Light, top: number, bottom: number, count: number): void {
  times(count, (n) => {
    const nearness = (n + 0.6) / (count - 0.4);
    const y = top + ((bottom - top) * n) / (count - 1);
    const noise = c.noise(260 + n * 70, 0.47);
    const rise = (bottom - top) * 0.22;
    const colour = hazed(light, nearness);
    const valley = mix(colour, light.horizon, 0.6 * (1 - nearness));
    ground(
      c,
      (x) => y + noise(x) * rise,
      c.fade(y - rise, y + rise * 1.6, [0, colour], [1, valley]),
    );
    if (n < count - 1) fog(c, light.horizon, y + rise, 0.22);
  });
}

/** Water to the foot of the picture, with a path of light under `sunX`. */
export function water(c: Canvas, light: Light, horizon: number, sunX: number): void {
  const deep = mix(light.zenith, light.shade, 0.55);
  const stops = [
    [0, mix(light.horizon, light.sky, 0.6)],
    [0.35, mix(light.sky, deep, 0.55)],
    [1, deep],
  ] as const;
  c.band(horizon, c.height, c.fade(horizon, c.height, ...stops));
  c.glow([sunX, horizon + 60], 260, 70, light.horizon, 0.6);
  const ripple = (
    xAt: (near: number) => number,
    length: number,
    colour: string,
    opacity: number,
  ): void => {
    const near = c.random() ** 1.8;
    const at: Point = [xAt(near), horizon + 2 + near * (c.height - horizon)];
    c.oval(
      at,
      c.random(0.2, 1) * length * (0.3 + near),
      0.5 + near * 2,
      colour,
      c.random(0.3, 1) * opacity,
    );
  };
  times(c.width / 2, (n) => ripple(() => c.across(), 80, n % 2 ? light.shade : light.horizon, 0.2));
  times(420, () => ripple((near) => sunX + c.scatter(90 + near * 280), 30, light.sun, 0.75));
}

export function pine(c: Canvas, [x, y]: Point, height: number, fill: string): void {
  const tiers = Math.min(22, 5 + height / 14);
  const side = (direction: number): Point[] =>
    times(tiers, (n): Point[] => {
      const down = (n + 1) / tiers;
      const reach = direction * height * 0.19 * down * c.random(0.65, 1.2);
      const level = y - height * (1 - down);
      return [
        [x + reach, level],
        [x + reach * 0.35, level - height * 0.012],
      ];
    }).flat();
  c.shape(
    pathThrough([[x, y - height], ...side(1), [x, y + height / 3], ...side(-1).reverse()]),
    fill,
  );
}

export function bird(c: Canvas, at: Point, scale: number, fill: string): void {
  const lift = c.random(-16, 7);
  const wing = (side: number): string =>
    `M0,-1Q${side * 9},${lift / 2 - 9} ${side * 24},${lift}Q${side * 10},${lift / 2 - 2} 0,3Z`;
  c.place(at, scale, c.scatter(30), () => {
    c.shape(wing(1) + wing(-1), fill);
    c.oval([0, 1], 3, 2.4, fill);
  });
}

export function flock(c: Canvas, [x, y]: Point, count: number, fill: string): void {
  times(count, () => bird(c, [x + c.scatter(260), y + c.scatter(130)], c.random(0.3, 0.75), fill));
}

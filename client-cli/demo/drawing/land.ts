import { clouds, flock, fog, ground, hazed, pine, ranges, sky, sun } from './backdrop';
import { type Canvas, mix, pathThrough, type Point, times } from './canvas';
import type { Light } from './light';

export function mountains(c: Canvas, light: Light): void {
  sky(c, light, 480);
  sun(c, light, [c.across(0.25, 0.75), c.random(250, 320)], 34);
  clouds(c, light, 70, 300);
  ranges(c, light, 420, 900, 7);
}

export function walkers(c: Canvas, light: Light): void {
  const middle = c.across(0.42, 0.58);
  sky(c, light, 700);
  sun(c, light, [middle + 30, 520], 70);
  clouds(c, light, 120, 420);
  ranges(c, light, 660, 1050, 6);
  const rock = c.noise(120, 0.5);
  const crest = (x: number): number => 690 + Math.hypot(x - middle, 190) * 0.5 - 95 + rock(x) * 14;
  ground(c, crest, light.shade);
  for (const x of [middle - 105, middle - 20, middle + 70]) {
    c.place([x, crest(x) + 3], c.random(1, 1.15), 0, () => {
      c.oval([5, -88], 6.5, 7.5, light.shade);
      c.line('M2,-73L-1,-46', light.shade, 15);
      c.line('M-10,-72L-12,-55', light.shade, 14);
      c.line(
        `M0,-45L${c.random(8, 15)},-25L13,0M-2,-45L-5,-22L${c.random(-19, -10)},2`,
        light.shade,
        8,
      );
      c.line('M4,-72L13,-58L24,-58', light.shade, 5);
      c.line('M24,-63L31,3', light.shade, 1.5);
    });
  }
}

export function forest(c: Canvas, light: Light): void {
  const source: Point = [c.across(0.2, 0.8), 130];
  sky(c, light, 420);
  sun(c, light, source, 30);
  times(6, (n) => {
    const [y, size, hill] = [370 + n * 135, 42 * 1.45 ** n, c.noise(620, 0.25)];
    const colour = hazed(light, (n + 0.5) / 5.5);
    const foot = mix(colour, light.horizon, 0.6 - n * 0.11);
    const fill = c.fade(y - size, y + 130, [0, colour], [1, foot]);
    const heightAt = (x: number): number => y + hill(x) * 75;
    ground(c, heightAt, fill);
    times((c.width / size) * 5.5, () => {
      const x = c.across();
      pine(c, [x, heightAt(x) + 8], size * c.random(0.55, 1.2), fill);
    });
    if (n < 5) fog(c, light.horizon, y + 60, 0.42);
  });
  const beam = c.fade(0, 900, [0, light.sun, 0], [0.3, light.sun, 0.04], [1, light.sun, 0]);
  times(26, () => {
    const x = source[0] + c.scatter(1700);
    c.shape(pathThrough([source, [x, 1000], [x + c.random(40, 190), 1000]]), beam);
  });
  flock(c, [c.across(0.3, 0.7), 190], 7, hazed(light, 0.7));
}

export function dunes(c: Canvas, light: Light): void {
  sky(c, light, 430);
  sun(c, light, [c.across(0.1, 0.3), 210], 28);
  const sand = light.isDark ? mix('#8fa2c9', light.horizon, 0.4) : '#f29a4a';
  const shadow = mix(light.isDark ? light.sky : '#6b2c2a', light.shade, 0.35);
  c.band(430, 1000, mix(sand, light.horizon, 0.6));
  times(6, (row) => {
    const [size, haze] = [45 * 1.42 ** row, 0.68 * (1 - row / 5) ** 1.5];
    const y = 385 + 62 * row + row * row * 2;
    const tint = (colour: string): string => mix(colour, light.horizon, haze);
    const lit = c.fade(
      y,
      y + size * 1.7,
      [0, tint(mix(sand, light.sun, 0.3))],
      [1, tint(mix(sand, shadow, 0.5))],
    );
    const dark = c.fade(y, y + size * 2, [0, tint(shadow)], [1, tint(mix(shadow, sand, 0.3))]);
    for (let x = c.width + c.random(0, size); x > -size * 2; x -= size * c.random(4, 9)) {
      const [top, stretch] = [y + c.scatter(size * 0.7), c.random(1.1, 2.1)];
      const at = (right: number, down: number): string =>
        `${x + right * size * stretch},${top + down * size}`;
      const lee = `C${at(1, 0.25)} ${at(2, 1.3)} ${at(6, 2)}L${at(6, 3)}`;
      const bend = c.random(0.5, 1.2);
      c.shape(
        `M${at(-6, 3)}L${at(-6, 2)}C${at(-2.5, 1.2)} ${at(-1.2, 0.05)} ${at(0, 0)}${lee}Z`,
        lit,
      );
      c.shape(
        `M${at(0, 0)}${lee}L${at(1.5, 3)}C${at(-2 * bend, 1.3)} ${at(bend * 1.2, 0.8)} ${at(0, 0)}`,
        dark,
      );
    }
  });
}

export function lake(c: Canvas, light: Light): void {
  const shore = 600;
  const [peak, crag, hills] = [c.across(0.35, 0.65), c.noise(170, 0.52), c.noise(380, 0.46)];
  const skyline = (x: number): number =>
    440 - 250 * Math.exp(-Math.abs(x - peak) / 330) + crag(x) * 48;
  const rock = c.fade(
    170,
    shore,
    [0, mix(light.horizon, light.sun, 0.7)],
    [0.4, hazed(light, 0.25)],
    [1, hazed(light, 0.4)],
  );
  const trees = times(c.width / 5, () => c.across());
  const land = (
    heightAt: (x: number) => number,
    from: number,
    start: Point[],
    fill: string,
    opacity = 1,
  ): void => {
    const top = times((c.width - from) / 4 + 2, (n): Point => [
      from + n * 4,
      heightAt(from + n * 4),
    ]);
    c.shape(`${pathThrough([...start, ...top])}V${shore}Z`, fill, opacity);
  };
  const spur = c.noise(90, 0.55);
  const arete = times(40, (n): Point => {
    const down = 1 - n / 40;
    return [peak + (spur(n * 10) * 70 - 40) * down, skyline(peak) + (shore - skyline(peak)) * down];
  });
  const view = (): void => {
    c.band(0, shore, c.fade(0, shore, [0, light.zenith], [0.6, light.sky], [1, light.horizon]));
    clouds(c, light, 60, 300);
    land(skyline, 0, [[0, shore]], rock);
    land(skyline, peak, arete, mix(light.zenith, light.shade, 0.3), 0.55);
    fog(c, light.horizon, 500, 0.4);
    land((x) => 520 + hills(x) * 50, 0, [[0, shore]], hazed(light, 0.62));
    for (const x of trees)
      pine(
        c,
        [x, shore],
        18 + (Math.abs(x - peak) / c.width) * 130 * (0.5 + (x % 1)),
        hazed(light, 0.92),
      );
  };
  view();
  c.group({ transform: `translate(0 ${shore * 1.8}) scale(1 -0.8)` }, view);
  c.band(shore, 1000, c.fade(shore, 1000, [0, light.zenith, 0.2], [1, light.shade, 0.6]));
  fog(c, light.horizon, shore + 4, 0.2);
  times(160, () =>
    c.glow([c.across(), shore + c.random() ** 2 * 400], c.random(40, 190), 1.6, light.horizon, 0.4),
  );
}

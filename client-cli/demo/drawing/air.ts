import { bird, clouds, fog, ground, hazed, pine, ranges, sky, sun, water } from './backdrop';
import { type Canvas, mix, pathThrough, type Point, times } from './canvas';
import type { Light } from './light';

function treeLine(c: Canvas, light: Light): void {
  const hill = c.noise(500, 0.3);
  ground(c, (x) => 950 + hill(x) * 30, light.shade);
  times(c.width / 22, () => {
    const x = c.across();
    pine(
      c,
      [x, 960 + hill(x) * 30],
      c.random(50, 110) + Math.abs(x / c.width - 0.5) * c.random(0, 380),
      light.shade,
    );
  });
}

export function aurora(c: Canvas, light: Light): void {
  sky(c, light, 1000);
  times(3, (n) => {
    const [sway, flicker, green] = [
      c.noise(420, 0.3),
      c.noise(70, 0.6),
      c.pick(['#3dffa8', '#5cffc9', '#7dff8a']),
    ];
    const ray = c.fade(
      -1,
      0.1,
      [0, '#b04cff', 0],
      [0.35, '#7a6bff', 0.2],
      [0.86, green, 0.9],
      [1, green, 0],
    );
    c.glow([c.across(), 560], 900, 380, green, 0.2);
    times(c.width / 3, (step) => {
      const x = step * 3;
      const y = 400 + n * 130 + sway(x) * 150 - (x - c.width / 2) * 0.16;
      const height = 330 - n * 60 + flicker(x) * 70;
      c.place([x, y], height, (c.width / 2 - x) / 110, () =>
        c.rect(0, -1, 12 / height, 1.1, ray, 0.17 + flicker(x + 900) * 0.09),
      );
    });
  });
  const crag = c.noise(260, 0.5);
  ground(c, (x) => 790 + crag(x) * 85, c.fade(680, 950, [0, '#2c5d6e'], [1, light.zenith]));
  treeLine(c, light);
}

export function galaxy(c: Canvas, light: Light): void {
  sky(c, light, 1100);
  const along = (spread: number): Point => {
    const share = c.random();
    return [c.width * (0.15 + share * 0.65) + c.scatter(spread), share * 900 + c.scatter(spread)];
  };
  times(70, () =>
    c.glow(
      along(170),
      c.random(90, 230),
      c.random(90, 200),
      c.pick(['#8f7be0', '#5a8fe0', '#f0b59a']),
      0.17,
    ),
  );
  times(60, () => c.glow(along(70), c.random(30, 90), c.random(30, 80), '#ffe9d2', 0.22));
  times(380, () => c.glow(along(75), c.random(15, 55), c.random(20, 60), light.zenith, 0.16));
  times(2200, () => {
    const size = 0.5 + c.random() ** 8 * 1.8;
    c.oval(along(420), size, size, '#ffffff', c.random(0.2, 1));
  });
  c.glow([c.width * 0.6, 900], 800, 220, '#ffab6b', 0.6);
  treeLine(c, light);
}

function bolt(c: Canvas, light: Light, from: Point, width: number, lean: number): void {
  const points = [from];
  for (let [x, y] = from; y < 850 && points.length < width * 18;) {
    [x, y] = [x + c.scatter(34) + lean, y + c.random(4, 20)];
    points.push([x, y]);
    if (width > 1 && c.random() < 0.11) bolt(c, light, [x, y], width * 0.38, c.random(-13, 13));
  }
  for (const spread of [16, 9, 4]) c.line(pathThrough(points), '#b7a4ff', width * spread, 0.07);
  c.line(pathThrough(points), light.sun, width);
}

export function lightning(c: Canvas, light: Light): void {
  const x = c.across(0.35, 0.65);
  sky(c, { ...light, isDark: false }, 900);
  c.glow([x, 330], 800, 600, '#b7a4ff', 0.6);
  bolt(c, light, [x, 220], 4.6, c.scatter(4));
  bolt(c, light, [x + c.width * 0.25, 240], 3, 2);
  times(c.width / 4, () => {
    const at: Point = [c.across(), c.random(-20, 290)];
    const lit = Math.exp(-Math.hypot(at[0] - x, (at[1] - 290) * 1.6) / 330);
    const size = c.random(50, 130);
    c.glow([at[0], at[1] + 22], size * 1.5, size * 0.6, light.sun, lit * 0.75);
    c.glow(
      at,
      size * 1.7,
      size * 0.75,
      mix(light.zenith, light.horizon, Math.round(lit * 8) / 9),
      0.85,
    );
  });
  const plain = c.noise(500, 0.42);
  ground(
    c,
    (at) => 845 + plain(at) * 18,
    c.fade(820, 960, [0, hazed(light, 0.6)], [1, light.shade]),
  );
  times(110, () => c.glow([c.across(), 872 + c.scatter(26)], 6, 4, '#ffc37a', c.random(0.3, 1)));
}

export function starlings(c: Canvas, light: Light): void {
  const x = c.across(0.25, 0.75);
  sky(c, light, 800);
  sun(c, light, [x, 740], 40);
  clouds(c, light, 380, 700);
  water(c, light, 810, x);
  const bank = c.noise(60, 0.55);
  c.shape(
    `${pathThrough(times(c.width / 4 + 2, (n): Point => [n * 4, 796 + bank(n * 4) * 9]))}V814H0Z`,
    hazed(light, 0.8),
  );
  const phase = c.random(0, 6);
  const marks = times(5200, () => {
    const [along, round] = [c.random(-1, 1), c.random(0, Math.PI * 2)];
    const girth =
      Math.sqrt(1 - along * along) * (105 + 70 * Math.sin(along * 6 + phase)) * c.random(0.6, 1.1);
    const left = c.width * (0.5 + along * 0.36) + Math.cos(round) * girth * 0.8 + c.scatter(25);
    const top = 360 + Math.sin(along * 3.6 + phase) * 120 + Math.sin(round) * girth + c.scatter(25);
    return `${pathThrough([[left, top]])}l2,1.5l2,${c.random(-2.5, 0).toFixed(1)}`;
  });
  c.line(marks.join(''), light.shade, 1.3, 0.85);
}

export function geese(c: Canvas, light: Light): void {
  const middle = c.across(0.45, 0.55);
  sky(c, light, 850);
  sun(c, light, [middle, 440], 170);
  clouds(c, light, 250, 700);
  ranges(c, light, 790, 970, 4);
  times(13, (n) => {
    const rank = Math.ceil(n / 2);
    const at: Point = [
      middle - 190 + rank * 78 + c.scatter(24),
      400 + rank * (n % 2 ? -40 : 34) + c.scatter(20),
    ];
    bird(c, at, 1.9 - rank * 0.13, light.shade);
  });
}

const SILKS = [
  ['#e23d3d', '#ffe9c9'],
  ['#ffb627', '#e8590c'],
  ['#128c94', '#f6f1de'],
  ['#28458f', '#ffd04d'],
] as const;

function balloon(c: Canvas, light: Light, haze: number): void {
  const [first, second] = c.pick(SILKS);
  const envelope = (r: number): string =>
    `M0,-100C${r * 0.6},-100 ${r},-58 ${r},-10C${r},45 ${r * 0.45},85 ${r * 0.18},125H${-r * 0.18}` +
    `C${-r * 0.45},85 ${-r},45 ${-r},-10C${-r},-58 ${-r * 0.6},-100 0,-100`;
  [95, 86, 68, 43, 15].forEach((r, n) =>
    c.shape(envelope(r), mix(n % 2 ? first : second, light.sky, haze)),
  );
  const roundness = c.radial(
    [0, light.sun, 0.3],
    [0.55, light.sun, 0],
    [1, light.shade, 0.4 * (1 - haze)],
  );
  c.shape(envelope(95), roundness);
  c.shape(envelope(95), c.fade(-20, 125, [0, light.shade, 0], [1, light.shade, 0.45 * (1 - haze)]));
  const wicker = mix(light.shade, light.sky, haze);
  c.line('M-16,125L-9,150M16,125L9,150', wicker, 1.2);
  c.rect(-11, 149, 22, 16, wicker);
  c.glow([0, 130], 16, 22, '#ffd27a', 1);
}

export function balloons(c: Canvas, light: Light): void {
  sky(c, light, 720);
  sun(c, light, [c.across(0.15, 0.85), 620], 30);
  clouds(c, light, 100, 520);
  ranges(c, light, 690, 960, 5);
  fog(c, light.horizon, 780, 0.3);
  const count = Math.round(c.width / 130);
  times(count, (n) => {
    const scale = c.random(0.14, 0.5);
    const at: Point = [((n + c.random(0.2, 0.8)) / count) * c.width, c.random(150, 640)];
    c.place(at, scale, 0, () => balloon(c, light, 0.62 - scale));
  });
  c.place([c.across(0.3, 0.7), 330], 1.55, 0, () => balloon(c, light, 0));
}

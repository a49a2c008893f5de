import { fog, sky } from './backdrop';
import { type Canvas, mix, pathThrough, type Point, times } from './canvas';
import type { Light } from './light';

const KITS = ['#ffd23f', '#ffffff', '#19b5d8', '#e8384f', '#27c281', '#1d2a5c'];

function beam(c: Canvas, from: Point, degrees: number, colour: string, opacity: number): void {
  const fill = c.fade(0, 900, [0, colour, opacity], [1, colour, 0]);
  c.place(from, 1, degrees, () =>
    times(5, (n) => c.shape(`M0,0L${-30 - n * 18},900H${30 + n * 18}Z`, fill)),
  );
}

export function stadium(c: Canvas, light: Light): void {
  const middle = c.width / 2;
  sky(c, light, 480);
  const roof = (x: number): number => 440 - 90 * (x / middle - 1) ** 2;
  c.shape(`M0,350Q${middle},530 ${c.width},350V1000H0Z`, mix(light.shade, light.sky, 0.25));
  times(c.width * 2.4, () => {
    const [x, down] = [c.across(), c.random(0.08, 1)];
    if (Math.abs(down - 0.52) > 0.04)
      c.oval([x, roof(x) + down * (640 - roof(x))], 1.9, 2.4, c.pick(KITS), c.random(0.15, 0.7));
  });
  c.line(`M0,350Q${middle},530 ${c.width},350`, light.shade, 22);
  c.band(640, 1000, '#1c6b35');
  /** From the pitch's own measures: -1 to 1 between the goals, and 0 to 1 towards the viewer. */
  const on = (along: number, near: number): Point => {
    const scale = 1 / (1 - near * 0.5);
    return [middle + along * middle * 0.62 * scale, 665 + (scale - 1) * 290];
  };
  times(22, (n) => {
    const [left, right] = [(n - 11) / 6, (n - 10) / 6];
    c.shape(
      pathThrough([on(left, -0.15), on(right, -0.15), on(right, 1.1), on(left, 1.1)]),
      n % 2 ? '#3aa34a' : '#2e8f3f',
    );
  });
  times(c.width / 90 + 1, (n) => c.rect(n * 90, 630, 88, 14, c.pick(KITS), 0.85));
  const box = (from: number, to: number, inset: number): Point[] => [
    on(from, inset),
    on(to, inset),
    on(to, 1 - inset),
    on(from, 1 - inset),
    on(from, inset),
  ];
  const circle = times(41, (n) =>
    on(Math.cos((n * Math.PI) / 20) * 0.18, 0.5 + Math.sin((n * Math.PI) / 20) * 0.14),
  );
  c.line(
    [box(-1, 0, 0), box(0, 1, 0), box(-1, -0.7, 0.2), box(1, 0.7, 0.2), circle]
      .map(pathThrough)
      .join(''),
    '#ffffff',
    2.4,
    0.85,
  );
  times(22, (n) => {
    const near = c.random(0.1, 0.9);
    c.place(on(c.random(-0.75, 0.75), near), 0.8 + near * 0.7, 0, () => {
      c.line('M-12,3L12,-3M-12,-3L12,3', '#0c3018', 2.5, 0.4);
      c.line('M-3,0L0,-9L4,-1', light.shade, 2.4);
      c.line('M0,-11V-17', n % 2 ? '#ffffff' : '#e8384f', 6);
      c.oval([0, -23], 2.4, 2.6, '#a8704c');
    });
  });
  c.band(700, 1000, c.fade(700, 1000, [0, light.shade, 0], [1, light.shade, 0.5]));
  for (const share of [0.1, 0.36, 0.64, 0.9]) {
    const x = c.width * share;
    const y = roof(x) - 170;
    c.line(`M${x},${y}V${roof(x)}`, light.shade, 6);
    beam(c, [x, y], (share - 0.5) * 70, '#dcecff', 0.06);
    c.glow([x, y], 260, 240, '#cfe4ff', 0.7);
    times(15, (n) =>
      c.oval([x - 28 + (n % 5) * 14, y - 14 + Math.floor(n / 5) * 14], 5.5, 5.5, '#ffffff'),
    );
    c.glow([x, y], 300, 7, '#ffffff', 0.7);
  }
}

function runner(c: Canvas): void {
  const [skin, stride] = [c.pick(['#6b4029', '#c58c62', '#e3b48f']), c.random(18, 30)];
  c.line(`M-4,-6L${-stride - 8},-7M0,6L${stride},6M4,-14L${stride * 0.8},-15M2,14L-16,17`, skin, 7);
  c.oval([2, 0], 11, 17, c.pick(KITS));
  c.oval([8, 0], 8, 7.5, '#24160f');
}

/** From above, so the light shows only in the surface's colour and the shadows. */
export function track(c: Canvas, light: Light): void {
  const surface = light.isDark ? '#1f5fae' : mix('#c9452f', light.sky, 0.12);
  const [lane, inner] = [88, 900];
  const centre: Point = [c.width / 2 - 620, 500 + 1080];
  const at = (radius: number, degrees: number): Point => [
    centre[0] + radius * Math.cos((degrees * Math.PI) / 180),
    centre[1] + radius * Math.sin((degrees * Math.PI) / 180),
  ];
  c.band(0, 1000, '#2f6b3a');
  c.oval(centre, inner + lane * 8.4, inner + lane * 8.4, surface);
  c.oval(centre, inner, inner, '#3c8543');
  times(60, (n) =>
    c.glow([c.across(), c.random(0, 1000)], 260, 180, n % 2 ? light.shade : light.horizon, 0.09),
  );
  times(9, (n) => {
    const radius = inner + n * lane;
    c.line(pathThrough(times(181, (step) => at(radius, -step))), '#fff8ee', 4.5, 0.92);
    if (n === 8) return;
    c.line(
      pathThrough([at(radius, -82 + n * 2.2), at(radius + lane, -82 + n * 2.2)]),
      '#fff8ee',
      6,
      0.9,
    );
    const degrees = -60 + c.scatter(15);
    const spot = at(radius + lane / 2, degrees);
    c.group({ opacity: 0.42 }, () =>
      c.place(spot, 1.25, -62, () => {
        c.line(
          'M-14,0L-16,-40L0,-76L22,-46L10,-14M0,-122L-24,-104L-18,-84M0,-122L22,-106L36,-122',
          light.shade,
          10,
        );
        c.line('M0,-80L2,-120', light.shade, 23);
        c.oval([4, -146], 10, 13, light.shade);
      }),
    );
    c.place(spot, 1.25, degrees + 90, () => runner(c));
  });
  c.glow([c.width, 1000], 1100, 900, light.horizon, 0.3);
}

export function concert(c: Canvas, light: Light): void {
  const colours = [mix(light.sky, '#ff3d8b', 0.5), light.horizon, '#59c8ff'];
  c.band(0, 1000, c.fade(0, 800, [0, light.shade], [1, light.zenith]));
  c.glow([c.width / 2, 680], c.width * 0.8, 520, light.sky, 1);
  c.glow([c.width / 2, 700], c.width * 0.45, 300, light.horizon, 1);
  const count = Math.round(c.width / 150);
  times(count, (n) => {
    const share = (n + 0.5) / count;
    const [lamp, colour]: [Point, string] = [
      [c.width * share, 90 + Math.abs(share - 0.5) * 90],
      c.pick(colours),
    ];
    beam(c, lamp, (share - 0.5) * 50 + c.scatter(40), colour, 0.13);
    c.glow(lamp, 85, 85, colour, 0.9);
    c.oval(lamp, 9, 9, '#ffffff');
  });
  fog(c, light.sun, 680, 0.3);
  times(260, () =>
    c.oval(
      [c.across(), c.random(120, 800)],
      c.random(1, 4),
      c.random(1, 3),
      light.sun,
      c.random(0.2, 0.9),
    ),
  );
  [0.55, 0.9, 1.5].forEach((scale, row) => {
    const fill = mix(light.sky, light.shade, 0.6 + row * 0.2);
    for (let x = 0; x < c.width + 40; x += c.random(48, 80) * scale) {
      c.place([x, 760 + row * 75 + c.scatter(26)], scale, c.scatter(10), () => {
        c.oval([0, 0], 16, 20, fill);
        c.shape('M-48,420L-42,52Q-38,30 -9,25V10H9V25Q38,30 42,52L48,420Z', fill);
        for (const side of [-1, 1].filter(() => c.random() < 0.3)) {
          const hand = side * c.random(24, 62);
          c.line(`M${side * 32},44L${side * 50},-10L${hand},-66`, fill, 12);
          c.oval([hand, -74], 8, 13, fill);
        }
      });
    }
  });
}

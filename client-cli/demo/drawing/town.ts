import { clouds, flock, fog, hazed, sky, sun, water } from './backdrop';
import { type Canvas, mix, type Point, times } from './canvas';
import type { Light } from './light';

const LAMPS = ['#ffd68a', '#ffbe63', '#fff1cf', '#a8dcff'];

function towers(c: Canvas, light: Light, shore: number, tallest: number): void {
  const centre = c.across(0.35, 0.65);
  for (const nearness of [0.3, 0.58, 0.9]) {
    const colour = hazed(light, nearness);
    const fill = c.fade(shore - tallest, shore, [0, colour], [1, mix(colour, light.horizon, 0.22)]);
    for (let x = -20; x < c.width; x += c.random(34, 78)) {
      const downtown = 0.3 + 0.7 * Math.exp(-(((x - centre) / (c.width * 0.27)) ** 2));
      const height = tallest * downtown * c.random(0.35, 1) * (1.25 - nearness * 0.45);
      const [width, top] = [c.random(36, 66), shore - height];
      c.rect(x, top, width, height, fill);
      c.rect(x + width * 0.2, top - c.random(0, 20), width * 0.6, 22, fill);
      if (height > tallest * 0.6) c.shape(`M${x + width / 2 - 4},${top}l4,-85l4,85Z`, fill);
      if (nearness < 0.5) continue;
      const [lamp, awake] = [c.pick(LAMPS), c.random(0.1, light.isDark ? 0.65 : 0.25)];
      const panes = times(height / 11 - 1, (floor) =>
        times(width / 8 - 1.5, (n) =>
          c.random() < awake ? `M${x + 5 + n * 8},${top + 8 + floor * 11}h4v5h-4Z` : '',
        ),
      );
      c.shape(panes.flat().join(''), lamp, nearness * 0.9);
    }
  }
}

function reflectLamps(c: Canvas, shore: number): void {
  times(c.width / 22, () => {
    const [x, lamp, length] = [c.across(), c.pick(LAMPS), c.random(60, 240)];
    c.glow([x, shore - 4], 12, 10, lamp, 1);
    times(22, () => {
      const down = c.random();
      c.oval(
        [x + c.scatter(9), shore + 4 + down * length],
        c.random(3, 13),
        1.1,
        lamp,
        0.5 * (1 - down),
      );
    });
  });
}

export function skyline(c: Canvas, light: Light): void {
  const sunX = c.across(0.15, 0.3);
  sky(c, light, 720);
  sun(c, light, [sunX, light.isDark ? 190 : 520], 26);
  clouds(c, light, 150, 520);
  towers(c, light, 740, 520);
  water(c, { ...light, horizon: hazed(light, 0.5), sky: hazed(light, 0.7) }, 740, sunX);
  reflectLamps(c, 740);
}

function burst(c: Canvas, [x, y]: Point, radius: number, colour: string): void {
  c.glow([x, y], radius * 2, radius * 2, colour, 0.4);
  times(150, () => {
    const [angle, reach] = [c.random(0, Math.PI * 2), radius * Math.sqrt(c.random(0.1, 1))];
    const at = (share: number): Point => [
      x + Math.cos(angle) * reach * share,
      y + Math.sin(angle) * reach * share + share * share * radius * 0.16,
    ];
    c.line(`M${at(0.3).join()}Q${at(0.7).join()} ${at(1).join()}`, colour, 1.5, c.random(0.3, 0.9));
    c.glow(at(1), 6, 6, '#fff6e0', 1);
  });
  c.glow([x, y], radius * 0.3, radius * 0.3, '#ffffff', 0.9);
}

export function fireworks(c: Canvas, light: Light): void {
  sky(c, light, 900);
  const count = Math.max(3, Math.round(c.width / 330));
  times(count, (n) => {
    const at: Point = [
      c.width * (0.18 + (0.64 * n) / (count - 1)),
      n % 2 ? c.random(220, 300) : c.random(380, 520),
    ];
    burst(c, at, n % 2 ? 210 : 135, ['#ff5c8a', '#ffc45c', '#5cd6ff'][n % 3] ?? '');
  });
  towers(c, light, 850, 190);
  water(c, light, 850, c.width / 2);
  reflectLamps(c, 850);
}

const DOME =
  'M-70,0V-90H-56V-130H-60C-60,-185 -25,-205 -9,-210V-232L-2,-244V-272H2V-244L9,-232V-210C25,-205 60,-185 60,-130H56V-90H70V0Z';
const SPIRE = 'M-22,0V-170H-26V-178H-18V-215L0,-340L18,-215V-178H26V-170H22V0Z';
const MINARET =
  'M-10,0V-170L-16,-180V-188H-8V-240L-13,-248V-254H-7V-280L0,-330L7,-280V-254H13V-248L8,-240V-188H16V-180L10,-170V0Z';

export function domes(c: Canvas, light: Light): void {
  const middle = c.across(0.42, 0.58);
  sky(c, light, 700);
  sun(c, light, [middle - 170, 400], 62);
  clouds(c, light, 90, 420);
  [0.16, 0.38, 0.68, 1].forEach((nearness, row) => {
    const [y, colour] = [690 + row * 105, hazed(light, nearness)];
    const fill = mix(colour, light.horizon, 0.08);
    if (row < 2) {
      for (let x = c.random(0, 120); x < c.width; x += c.random(150, 330)) {
        c.place([x, y], c.random(0.45, 0.7) + row * 0.2, 0, () =>
          c.shape(c.pick([DOME, SPIRE, MINARET]), fill),
        );
      }
    } else if (row === 2) {
      const parts = [
        [0, 2, DOME],
        [-165, 1.05, DOME],
        [165, 1.05, DOME],
        [-280, 1.7, MINARET],
        [280, 1.7, MINARET],
      ] as const;
      for (const [offset, scale, part] of parts)
        c.place([middle + offset, y], scale, 0, () => c.shape(part, fill));
      times(7, (n) => c.line(`M${middle - 84 + n * 28},${y - 232}v26`, light.horizon, 9, 0.75));
    }
    for (let x = -20; x < c.width; x += 34 + row * 16) {
      const [eaves, half] = [y - c.random(15, 60), 22 + row * 12];
      c.shape(
        `M${x},1000V${eaves}l${half},${-c.random(4, 26)}L${x + half * 2},${eaves}V1000Z`,
        fill,
      );
    }
    if (row < 3) fog(c, light.horizon, y + 15, 0.35);
  });
  flock(c, [middle + 200, 260], 16, hazed(light, 0.8));
}

export function assembly(c: Canvas, light: Light): void {
  const middle = c.width / 2;
  sky(c, light, 780);
  clouds(c, light, 100, 560);
  c.glow([middle, 640], 800, 420, '#ffc98a', 0.5);
  const stone = c.fade(-480, 0, [0, mix('#e9dcc8', light.sky, 0.45)], [1, '#ffd9a0']);
  const recess = mix('#8a5530', light.shade, 0.55);
  c.place([middle, 780], Math.min(1.2, c.width / 1000), 0, () => {
    c.place([0, -60], 1.6, 0, () =>
      c.shape(
        DOME,
        c.fade(
          -270,
          -80,
          [0, mix('#7fb8a8', light.sky, 0.3)],
          [0.72, '#cfd6b8'],
          [0.73, '#f0d2a4'],
        ),
      ),
    );
    times(9, (n) => c.line(`M${(n - 4) * 19},-255v36`, recess, 7));
    c.rect(-430, -135, 860, 135, stone);
    c.rect(-436, -139, 872, 7, mix(recess, light.horizon, 0.5));
    times(30, (n) =>
      [-112, -62].map((y) =>
        c.rect(-413 + n * 28, y, 12, 30, c.random() < 0.3 ? '#fff6d6' : recess),
      ),
    );
    c.rect(-150, -150, 300, 150, recess);
    times(10, (n) => c.rect(-150 + n * 31.7, -150, 15, 150, stone));
    c.shape('M-168,-148V-164L0,-214L168,-164V-148Z', stone);
    c.shape('M-125,-166L0,-202L125,-166Z', recess, 0.4);
    for (const x of [-400, -280, 280, 400]) {
      c.line(`M${x},-139v-90`, light.shade, 2);
      c.shape(
        `M${x},-228q12,-6 24,0t24,0v28q-12,6 -24,0t-24,0Z`,
        c.pick(['#d9534f', '#f0c24b', '#f4efe6']),
      );
    }
  });
  for (let x = 0; x < c.width; x += 14) {
    const size =
      Math.min(70, (Math.abs(x - middle) - Math.min(450, c.width * 0.4)) * 0.4) * c.random(0.5, 1);
    if (size > 0)
      times(6, () =>
        c.oval(
          [x + c.scatter(30), 780 - c.random(0, size * 1.6)],
          size * 0.4,
          size * 0.34,
          light.shade,
        ),
      );
  }
  water(c, { ...light, sun: '#ffd9a0' }, 780, middle);
  c.band(774, 790, light.shade);
  reflectLamps(c, 786);
}

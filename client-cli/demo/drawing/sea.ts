import { clouds, flock, hazed, sky, sun, water } from './backdrop';
import { type Canvas, mix, pathThrough, type Point, times } from './canvas';
import type { Light } from './light';

function yacht(c: Canvas, light: Light): void {
  const cloth = c.fade(-300, 0, [0, light.sun], [1, mix(light.horizon, light.zenith, 0.35)]);
  const colour = c.pick(['#e2453d', '#f7a325', '#1f7fa8']);
  c.shape('M-4,-300Q-72,-170 -100,-32L-4,-26Z', cloth);
  c.shape(
    'M2,-280C110,-230 150,-110 104,-26Q60,-52 16,-34Q40,-150 2,-280',
    c.fade(-280, 0, [0, mix(colour, light.horizon, 0.3)], [1, mix(colour, light.shade, 0.35)]),
  );
  c.line('M-1,-308V-14M-104,-28L0,-23', light.shade, 2.6);
  c.shape('M-108,-14L116,-20Q104,0 84,6H-98Z', light.shade);
  for (const x of [-84, -64, -42]) c.oval([x, -19], 4.5, 8, light.shade);
}

export function sails(c: Canvas, light: Light): void {
  const [horizon, sunX] = [620, c.across(0.2, 0.35)];
  sky(c, light, horizon);
  sun(c, light, [sunX, c.random(380, 540)], 38);
  clouds(c, light, 90, 480);
  water(c, light, horizon, sunX);
  const fleet = times(c.width / 330, (n): Point => [
    n * 330 + c.random(40, 260),
    c.random(0.16, 0.5),
  ]);
  for (const [x, scale] of [...fleet, [c.width * 0.64, 1.35] as const]) {
    const y = horizon + scale * 140;
    c.glow([x, y + 34 * scale], 150 * scale, 60 * scale, light.shade, 0.6);
    c.glow([x - 110 * scale, y + 8 * scale], 220 * scale, 7 * scale, light.sun, 0.7);
    c.place([x, y], scale, c.random(2, 6), () => yacht(c, light));
  }
}

export function lighthouse(c: Canvas, light: Light): void {
  const [x, lamp] = [c.width * 0.68, 350];
  sky(c, light, 700);
  clouds(c, light, 250, 620);
  water(c, light, 700, c.width * 0.25);
  c.place([x, lamp], 1, 94, () => {
    const beam = c.fade(0, x * 1.2, [0, '#fff0c2', 0.13], [1, '#fff0c2', 0]);
    times(8, (n) => c.shape(`M0,0L${-40 - n * 16},${x * 1.2}H${40 + n * 16}Z`, beam));
  });
  const wall = mix(light.horizon, '#ffffff', 0.45);
  c.place([x, lamp], 1, 0, () => {
    times(5, (n) => {
      const [top, half] = [30 + n * 62, 25 + n * 4];
      c.shape(`M${-half},${top}H${half}l4,63H${-half - 4}Z`, n % 2 ? '#b5343a' : wall);
    });
    c.shape('M4,30H25L45,341H10Z', light.shade, 0.45);
    c.shape('M-36,22H36L27,36H-27ZM-26,-18L0,-44L26,-18Z', light.shade);
    c.rect(-18, -18, 36, 40, '#ffe9a8');
    c.line('M-19,-18V22M19,-18V22M-35,22V6H35V22M0,-44V-58', light.shade, 2);
  });
  c.glow([x, lamp], 170, 170, '#fff0c2', 0.85);
  const rock = c.noise(70, 0.55);
  const cliff = times(c.width / 4 + 2, (n): Point => [
    n * 4,
    672 + rock(n * 4) * 18 + Math.max(0, x - 90 - n * 4) * 0.75,
  ]);
  c.shape(
    `${pathThrough(cliff)}V1900H0Z`,
    c.fade(660, 900, [0, hazed(light, 0.85)], [1, light.shade]),
  );
  flock(c, [c.width * 0.35, 520], 6, light.shade);
}

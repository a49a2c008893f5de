import * as air from './air';
import * as arena from './arena';
import * as land from './land';
import type { LIGHTS, Scene } from './light';
import type { SHAPES } from './render';
import * as sea from './sea';
import * as town from './town';

export type Take = readonly [title: string, light: keyof typeof LIGHTS, shape: keyof typeof SHAPES];

export interface Subject {
  scene: Scene;
  topics: string[];
  /** True of every take. It says what is to be seen, and names no place, person or event. */
  caption: string;
  keywords: string[];
  takes: Take[];
}

function subject(
  scene: Scene,
  topics: string,
  caption: string,
  keywords: string,
  ...takes: Take[]
): Subject {
  return { scene, topics: topics.split(' '), caption, keywords: keywords.split(' '), takes };
}

export const SUBJECTS: readonly Subject[] = [
  subject(
    land.mountains,
    'nature',
    'Mountain ranges fade one behind another, with haze lying in the valleys.',
    'mountains haze valley',
    ['Ridges at dawn', 'dawn', 'landscape'],
    ['Blue ranges', 'noon', 'panorama'],
    ['Last light on the ranges', 'sunset', 'portrait'],
  ),
  subject(
    air.balloons,
    'entertainment',
    'Striped hot-air balloons drift above misty hills.',
    'balloons flight hills',
    ['Balloons at sunrise', 'dawn', 'portrait'],
    ['A sky full of balloons', 'noon', 'landscape'],
    ['Evening ascent', 'gold', 'square'],
  ),
  subject(
    arena.stadium,
    'sport',
    'Floodlights shine on a football pitch and its full stands.',
    'football stadium floodlights',
    ['Under the floodlights', 'night', 'wide'],
    ['Evening kick-off', 'dusk', 'landscape'],
  ),
  subject(
    land.dunes,
    'nature',
    'Low light divides a field of dunes along their crests.',
    'desert dunes sand',
    ['Dune crests', 'noon', 'square'],
    ['Dunes by moonlight', 'night', 'landscape'],
    ['Sea of sand', 'gold', 'panorama'],
  ),
  subject(
    air.aurora,
    'weather nature',
    'Green curtains of aurora hang over peaks and pines.',
    'aurora night stars',
    ['Northern lights', 'night', 'landscape'],
    ['Curtains of light', 'night', 'portrait'],
  ),
  subject(
    town.domes,
    'religion',
    'Birds circle the domes, minarets and spires of an imaginary city.',
    'domes spires rooftops',
    ['Domes and spires', 'gold', 'landscape'],
    ['Morning over the rooftops', 'dawn', 'square'],
  ),
  subject(
    land.forest,
    'nature weather',
    'Fog drifts between slopes of pine forest.',
    'forest fog pines',
    ['Pines in fog', 'mist', 'portrait'],
    ['Sun through the forest', 'gold', 'wide'],
    ['Fog on the slopes', 'mist', 'landscape'],
  ),
  subject(
    town.skyline,
    'human',
    'The lit towers of an imaginary city are reflected in its harbour.',
    'city skyline harbour',
    ['Skyline at dusk', 'dusk', 'panorama'],
    ['Towers at sunset', 'sunset', 'square'],
  ),
  subject(
    arena.track,
    'sport',
    'Eight runners and their long shadows round a bend, seen from above.',
    'athletics running aerial',
    ['Into the bend', 'gold', 'landscape'],
    ['Eight lanes', 'dusk', 'portrait'],
  ),
  subject(
    air.lightning,
    'weather',
    'Forked lightning strikes a plain, under heavy cloud.',
    'lightning storm clouds',
    ['Forked lightning', 'storm', 'portrait'],
    ['Storm over the plain', 'storm', 'wide'],
  ),
  subject(
    sea.sails,
    'sport',
    'Yachts with coloured sails cross a glittering sea.',
    'sailing yachts sea',
    ['Running before the wind', 'noon', 'landscape'],
    ['Sails at sunset', 'sunset', 'wide'],
  ),
  subject(
    air.geese,
    'animal',
    'A skein of birds passes in front of a low sun.',
    'birds migration sun',
    ['Flying south', 'sunset', 'square'],
    ['Skein in the mist', 'mist', 'landscape'],
  ),
  subject(
    arena.concert,
    'entertainment human',
    'A crowd raises its hands in the beams of stage lights.',
    'concert crowd stage',
    ['Hands in the air', 'sunset', 'landscape'],
    ['Encore', 'dusk', 'square'],
  ),
  subject(
    land.lake,
    'nature',
    'A peak and a shore of pines are mirrored in still water.',
    'lake reflection mountains',
    ['Mirror lake', 'dawn', 'wide'],
    ['Still water', 'sunset', 'square'],
  ),
  subject(
    sea.lighthouse,
    'nature',
    'A striped lighthouse throws its beam out to sea.',
    'lighthouse coast sea',
    ['The light comes on', 'dusk', 'portrait'],
    ['Night watch', 'night', 'landscape'],
  ),
  subject(
    air.starlings,
    'animal nature',
    'Thousands of starlings twist as one above the water.',
    'birds starlings murmuration',
    ['Murmuration', 'dawn', 'landscape'],
    ['Starlings going to roost', 'gold', 'wide'],
  ),
  subject(
    town.assembly,
    'politics',
    'Flags fly over an imaginary parliament, floodlit beside a river.',
    'parliament flags river',
    ['Parliament at dusk', 'dusk', 'landscape'],
    ['A late sitting', 'night', 'square'],
  ),
  subject(
    land.walkers,
    'human nature',
    'Three walkers cross a summit, against the sun.',
    'walking summit silhouette',
    ['Over the top', 'gold', 'portrait'],
    ['An early start', 'dawn', 'panorama'],
  ),
  subject(
    air.galaxy,
    'nature',
    'The Milky Way rises from behind a line of pines.',
    'stars night galaxy',
    ['The Milky Way', 'night', 'portrait'],
  ),
  subject(
    town.fireworks,
    'entertainment',
    'Fireworks burst above a waterfront.',
    'fireworks night city',
    ['Fireworks over the harbour', 'night', 'landscape'],
  ),
];

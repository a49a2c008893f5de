import type { Section } from '../shell/section';

export const pictureSections: Section[] = [];

import type { Section } from '../shell/section';

export const photographerSections: Section[] = [];

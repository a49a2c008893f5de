import type { Section } from '../shell/section';

export const adminSections: Section[] = [];

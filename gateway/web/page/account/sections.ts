import type { Section } from '../shell/section';

export const accountSections: Section[] = [];

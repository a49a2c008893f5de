import type { Section } from '../shell/section';

export const customerSections: Section[] = [];

import type { Section } from '../shell/section';
import { EditsView } from './edits-view';
import { PayoutsView } from './payouts-view';
import { SalesView } from './sales-view';
import { UploadView } from './upload-view';
import './photographer.css';

export const photographerSections: Section[] = [
  { path: '/upload', label: 'Upload', roles: ['photographer'], view: UploadView },
  { path: '/sales', label: 'Sales', roles: ['photographer'], view: SalesView },
  { path: '/payouts', label: 'Payouts', roles: ['photographer'], view: PayoutsView },
  { path: '/payouts', roles: ['customer'], view: PayoutsView },
  { path: '/edits', label: 'Edit requests', roles: ['photographer', 'customer'], view: EditsView },
];

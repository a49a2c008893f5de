import type { Section } from '../shell/section';
import { AccountView } from './account-view';
import { AccountsView } from './accounts-view';
import './admin.css';
import { HealthView } from './health-view';
import { MintsView } from './mints-view';
import { PayoutsView } from './payouts-view';
import { SettingsView } from './settings-view';

const roles = ['admin'] as const;

export const adminSections: Section[] = [
  { path: '/admin/mints', label: 'Mints', roles, view: MintsView },
  { path: '/admin/payouts', label: 'Payouts', roles, view: PayoutsView },
  { path: '/admin/accounts', label: 'Accounts', roles, view: AccountsView },
  { path: '/admin/accounts/:name', roles, view: AccountView },
  { path: '/admin/settings', label: 'Settings', roles, view: SettingsView },
  { path: '/admin/health', label: 'Health', roles, view: HealthView },
];

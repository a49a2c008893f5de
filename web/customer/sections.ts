import type { Section } from '../shell/section';
import { LicencesView } from './licences-view';
import { WalletView } from './wallet-view';

const TRADERS = ['customer', 'photographer'] as const;

export const customerSections: Section[] = [
  { path: '/licences', label: 'Licences', roles: TRADERS, view: LicencesView },
  { path: '/wallet', label: 'Wallet', roles: TRADERS, view: WalletView },
  { path: '/wallet', roles: ['admin'], view: WalletView },
];

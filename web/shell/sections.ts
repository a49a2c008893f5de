import type { ComponentType } from 'preact';
import type { Role } from '../../protocol/account';
import { OwnAccountView } from '../account/own-account-view';
import { AccountView } from '../admin/account-view';
import { AccountsView } from '../admin/accounts-view';
import { HealthView } from '../admin/health-view';
import { MintsView } from '../admin/mints-view';
import { PayoutsView as AdminPayoutsView, WaitingPayouts } from '../admin/payouts-view';
import { SettingsView } from '../admin/settings-view';
import { ReportView } from '../books/report-view';
import { StatementView } from '../books/statement-view';
import { LicencesView } from '../customer/licences-view';
import { WalletView } from '../customer/wallet-view';
import { CamerasView } from '../photographer/cameras-view';
import { EditsView, WaitingEdits } from '../photographer/edits-view';
import { PayoutsView } from '../photographer/payouts-view';
import { SalesView } from '../photographer/sales-view';
import { UploadView } from '../photographer/upload-view';
import { AssetView } from '../pictures/asset-view';
import { EventsView } from '../pictures/events-view';
import { SearchView } from '../pictures/search-view';
import { SubscriptionView } from '../pictures/subscription-view';
import { ReviewsView, WaitingReviews } from '../rights/reviews-view';

/** A view, its address and who has it. */
export interface Section {
  path: string;
  /** Its name in the navigation, if it is listed there. */
  label?: string;
  /** By default, everybody. */
  roles?: readonly Role[];
  view: ComponentType;
  /** Shows beside the label how much waits there for an answer. */
  waiting?: ComponentType;
}

const TRADERS = ['customer', 'photographer'] as const;
const ADMINS = ['admin'] as const;

const pictureSections: Section[] = [
  { path: '/', label: 'Pictures', view: SearchView },
  { path: '/events', view: EventsView },
  { path: '/subscriptions/:name', view: SubscriptionView },
  { path: '/assets/:id', view: AssetView },
];

const customerSections: Section[] = [
  { path: '/licences', label: 'Licences', roles: TRADERS, view: LicencesView },
  { path: '/wallet', label: 'Wallet', roles: TRADERS, view: WalletView },
  { path: '/wallet', roles: ADMINS, view: WalletView },
  { path: '/statement', view: StatementView },
];

const photographerSections: Section[] = [
  { path: '/upload', label: 'Upload', roles: ['photographer'], view: UploadView },
  { path: '/cameras', roles: ['photographer'], view: CamerasView },
  { path: '/sales', label: 'Sales', roles: ['photographer'], view: SalesView },
  { path: '/payouts', label: 'Payouts', roles: ['photographer'], view: PayoutsView },
  { path: '/payouts', roles: ['customer'], view: PayoutsView },
  {
    path: '/edits',
    label: 'Edit requests',
    roles: ['photographer', 'customer'],
    view: EditsView,
    waiting: WaitingEdits,
  },
];

const adminSections: Section[] = [
  { path: '/admin/mints', label: 'Mints', roles: ADMINS, view: MintsView },
  {
    path: '/admin/payouts',
    label: 'Payouts',
    roles: ADMINS,
    view: AdminPayoutsView,
    waiting: WaitingPayouts,
  },
  { path: '/admin/report', label: 'Report', roles: ADMINS, view: ReportView },
  { path: '/admin/accounts', label: 'Accounts', roles: ADMINS, view: AccountsView },
  { path: '/admin/accounts/:name', roles: ADMINS, view: AccountView },
  { path: '/admin/settings', label: 'Settings', roles: ADMINS, view: SettingsView },
  { path: '/admin/health', label: 'Health', roles: ADMINS, view: HealthView },
];

const accountSections: Section[] = [
  {
    path: '/reviews',
    label: 'Reviews',
    roles: ['admin', 'photographer'],
    view: ReviewsView,
    waiting: WaitingReviews,
  },
  { path: '/reviews', label: 'Reviews', roles: ['customer'], view: ReviewsView },
  { path: '/account', view: OwnAccountView },
];

/** A role's own work comes first. */
export function sectionsFor(role: Role): Section[] {
  const trade =
    role === 'customer'
      ? [...customerSections, ...photographerSections]
      : [...photographerSections, ...customerSections];
  const all = [...pictureSections, ...trade, ...adminSections, ...accountSections];
  return all.filter(({ roles }) => roles?.includes(role) ?? true);
}

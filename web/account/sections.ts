import type { Section } from '../shell/section';
import './account.css';
import { OwnAccountView } from './own-account-view';

export const accountSections: Section[] = [{ path: '/account', view: OwnAccountView }];

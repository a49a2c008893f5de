import { signal } from '@preact/signals';

export const openNotices = signal([]);
export const NoticeBanner = (): null => null;

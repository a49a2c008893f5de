import type { ComponentType } from 'preact';
import type { Role } from '../../protocol/account';

/** A view, its address and who has it. */
export interface Section {
  path: string;
  /** Its name in the navigation, if it is listed there. */
  label?: string;
  /** By default, everybody. */
  roles?: readonly Role[];
  view: ComponentType;
}

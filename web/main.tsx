import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './account/account.css';
import './books/books.css';
import './admin/admin.css';
import './customer/customer.css';
import './photographer/photographer.css';
import './pictures/asset.css';
import './pictures/pictures.css';
import { focusManager, QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { cache } from './api/cache';
import { App } from './shell/app';

// The library sees only a change of tabs, and a desk has its windows side by side.
addEventListener('focus', () => focusManager.onFocus());

const root = document.getElementById('app');
if (root) {
  render(
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>,
    root,
  );
}

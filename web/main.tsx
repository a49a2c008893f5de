import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './account/account.css';
import './admin/admin.css';
import './customer/customer.css';
import './photographer/photographer.css';
import './pictures/asset.css';
import './pictures/pictures.css';
import { render } from 'preact';
import { App } from './shell/app';

const root = document.getElementById('app');
if (root) render(<App />, root);

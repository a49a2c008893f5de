import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import { render } from 'preact';
import { App } from './shell/app';

const root = document.getElementById('app');
if (root) render(<App />, root);

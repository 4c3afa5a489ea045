import './styles/base.css';
import './styles/controls.css';
import './styles/content.css';
import './ui/focus.ts';
import { render } from 'preact';
import { takeArrival } from './data/sign-on.ts';
import { App } from './shell/app.tsx';
import { DiscardQuestion, LateFailures } from './shell/overlays.tsx';
import { SignOnArrival } from './shell/sign-on-arrival.tsx';
import { applyTheme } from './shell/theme.tsx';

applyTheme();
const arrival = takeArrival();
render(
  <>
    {arrival ? <SignOnArrival {...arrival} /> : <App />}
    <LateFailures />
    <DiscardQuestion />
  </>,
  document.body,
);

// The browser would leave the panel to show a dropped file.
for (const name of ['dragover', 'drop'] as const)
  addEventListener(name, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());

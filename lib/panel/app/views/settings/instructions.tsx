import type { JSX } from 'preact';
import { Page } from '../../ui/layout.tsx';
import { InstructionsEditor } from './instructions-editor.tsx';

export default function Instructions(): JSX.Element {
  return (
    <Page title="Instructions" narrow>
      <p class="muted">
        The rules of engagement that agents read before they start. An engagement can have its own.
      </p>
      <InstructionsEditor />
    </Page>
  );
}

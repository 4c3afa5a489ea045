// Each names its finding by title.

export const acceptedDraft = {
  title: 'Git configuration is exposed',
  changes: {
    status: 'open',
    remediation: 'Deploy without the `.git` folder, and replace any credentials in its history.',
  },
} as const;

export const otherDrafts = [
  {
    title: 'Prometheus metrics are public',
    changes: { status: 'open', remediation: 'Let only the monitoring server reach the metrics page.' },
  },
  { title: 'Jenkins sign-in page detected', changes: { status: 'open' } },
] as const;

export const comment = {
  title: acceptedDraft.title,
  body: 'Ready for review. The **whole history** can be fetched too: should that raise the severity?',
};

export const proposal = {
  title: 'Prometheus metrics are public',
  changes: {
    status: 'open',
    severity: 'medium',
    reason: 'The page answers without credentials, and its labels name internal hosts and the database.',
  },
} as const;

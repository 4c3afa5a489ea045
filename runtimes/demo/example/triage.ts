// Each names its finding by title.

export const acceptedDraft = {
  title: 'Git configuration is exposed',
  changes: {
    status: 'open',
    remediation: 'Deploy without the `.git` folder, and replace any credentials in its history.',
  },
} as const;

export const comment = {
  title: 'Stored cross-site scripting in delivery notes',
  body: 'Ready for review. The note also runs in the **dispatcher** view: should that raise the severity?',
};

export const proposal = {
  title: 'Prometheus metrics are public',
  changes: {
    status: 'open',
    severity: 'medium',
    reason: 'The page answers without credentials, and its labels name internal hosts and the database.',
  },
} as const;

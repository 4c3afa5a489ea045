/** Imported text is rendered as text. Should that ever fail, this keeps it from running or calling out. */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** Its links are relative, so that a proxy may put a path in front. */
export function renderPage(fileNames: string[], hasSessionCookie: boolean): string {
  const linkTo = (pattern: RegExp): string => `panel/${fileNames.find((name) => pattern.test(name))}`;
  return `<!doctype html>
<html lang="en"${hasSessionCookie ? ' data-session' : ''}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Parapet</title>
<link rel="icon" href="${linkTo(/^icon-/)}">
<link rel="stylesheet" href="${linkTo(/^main-.*\.css$/)}">
<script type="module" src="${linkTo(/^main-.*\.js$/)}"></script>
</head>
<body><noscript>The Parapet panel needs JavaScript.</noscript></body>
</html>
`;
}

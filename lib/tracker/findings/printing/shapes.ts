// Secrets that their place or their shape gives away.
import { type Secret, secretBetween } from './values.ts';

/** In each, the first group is the secret. */
const SHAPES = [
  // The password in a URL, and in curl's -u.
  /:\/\/[^\s/:@]{0,200}:([^\s/"<>`]{1,200})@/dg,
  /(?<=\s)(?:-u|--user|--proxy-user)[ =]['"]?[^\s:'"/]{1,200}:(?!\/\/)([^\s'"`]+)/dg,
  // A field whose value comes before its name.
  /<input [^<>]{0,200}?\bvalue=["']([^"'<>]{1,2000})["'][^<>]{0,200}?(?:type|name)=["']?[\w-]{0,40}(?:password|token|csrf)/dgi,
  // A JSON Web Token, even one that is cut off.
  /(?<![\w-])(eyJ[\w\\-]{10,}\.[\w\\.-]*[\w-])/dg,
  /PRIVATE KEY(?: BLOCK)?-----\s{0,10}((?:(?:Proc-Type|DEK-Info): .{1,100}\s{1,10}){0,2}[\w+/=\\\s]*[\w+/=])/dg,
  // The keys of AWS, Google, GitHub, GitLab, Slack and Stripe.
  /\b((?:AKIA|ASIA)[A-Z\d]{16}|(?:AIza|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[rs]k_live_)[\w\\-]{16,})/dg,
  /\bBearer ((?=[a-z._-]{0,40}\d)[\w\\.~+/-]{12,}=*)/dgi,
];

export function shapedSecrets(text: string): Secret[] {
  return SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)].flatMap(({ indices }) => secretBetween(text, ...(indices?.[1] ?? [0, 0]))),
  );
}

// Secrets that their place or their shape gives away.
import { type Secret, secretsMatching } from './values.ts';

const SHAPES = [
  // The password in a URL.
  /:\/\/[^\s/:@]{0,200}:([^\s/"<>`]{1,200})@/dg,
  // A field whose value comes before its name.
  /<input [^<>]{0,200}?\bvalue=["']([^"'<>]{1,2000})["'][^<>]{0,200}?(?:type|name)=["']?[\w-]{0,40}(?:password|token|csrf)/dgi,
  // A JSON Web Token, even one that is cut off.
  /(?<![\w-])(eyJ[\w\\-]{10,}\.[\w\\.-]*[\w-])/dg,
  /PRIVATE KEY(?: BLOCK)?-----\s{0,10}((?:(?:Proc-Type|DEK-Info): .{1,100}\s{1,10}){0,2}[\w+/=\\\s]*[\w+/=])/dg,
  // Password hashes: crypt's, and the pair that Windows keeps.
  /(?<![\w$])(\$(?:[1567y]|2[abxy]|apr1|argon2i?d?)\$[\w./$=,+]{16,}|[\da-f]{32}:[\da-f]{32}(?=:::)|(?:aad3b435b51404ee){2}:[\da-f]{32})/dg,
  // A cookie as Nessus lists it.
  /^ {0,20}(?:(?:name|path) {0,20}[:=].{0,300}\r?\n {0,20}){2}value {0,20}[:=](.+)/dgim,
  // The keys of AWS, Google, GitHub, GitLab, Slack and Stripe.
  /\b((?:AKIA|ASIA)[A-Z\d]{16}|(?:AIza|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[rs]k_live_)[\w\\-]{16,})/dg,
  /\bBearer ((?=[a-z._-]{0,40}\d)[\w\\.~+/-]{12,}=*)/dgi,
];

export function shapedSecrets(text: string): Secret[] {
  return secretsMatching(text, SHAPES);
}

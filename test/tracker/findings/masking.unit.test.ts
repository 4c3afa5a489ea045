import { describe, expect, test } from 'vitest';
import { excerptOf } from '../../../lib/tracker/findings/printing/excerpt.ts';
import { mask, maskReproduction } from '../../../lib/tracker/findings/printing/mask.ts';
import { codeBlock, evidence, prose } from '../../../lib/tracker/imports/read/results/markdown.ts';

// What stands between « and » is to be masked, and all else is to stay.
const plain = (marked) => marked.replace(/[«»]/g, '');
const masked = (marked) => marked.replace(/«[^»]*»/g, '••••••••');

const SECRETS = {
  cookies: [
    'Cookie: sid=«k3Jd9s»; lang=«en»; empty=; a.b=«x=y==»',
    'cookie:sid=«k3Jd9s»',
    'Cookie: sid=«"a b"»; n=«{"u":"jo","t":"k3Jd9s"}»; z=«12»',
    'Cookie: «k3Jd9s»',
    "Cookie: id=«95»'",
    'Cookie: «k3Jd9s»; a=«k4»',
    'Cookie: a=«k3Jd9s»,b=«k4Jd9s»',
    '> Cookie: sid=«k3Jd9s»\n< Set-Cookie: sid=«k4Jd9s»',
    'Set-Cookie: sid=«k3Jd9s»; Path=/app; Domain=a.example; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Secure; HttpOnly; SameSite=Lax',
    'Set-Cookie: a=«k3Jd9s»; Max-Age=60; Path=/, b=«k4Jd9s»; Path=/',
    'Set-Cookie: «k3Jd9s»',
    'Set-Cookie: path=«k3Jd9s»; path=/',
    "Cookie: id=«k3Jd9s»' OR 1=1--; sid=«k4Jd9s»",
    '{"Cookie": "a=«k3Jd9s»; b=«k4Jd9s»", "Host": "a.example"}',
    '{"set-cookie": ["a=«k3Jd9s»; Secure", "b=«k4Jd9s»; Path=/"], "age": "1"}',
    '{"name": "Cookie", "value": "a=«k3Jd9s»"}',
    String.raw`"GET / HTTP/1.1\r\nCookie: a=«k3Jd9s»\r\nHost: a.example"`,
    'HTTP_COOKIE=a=«k3Jd9s»; b=«k4Jd9s»',
    '[HTTP_COOKIE] => a=«k3Jd9s»',
    '<td class="e">HTTP_COOKIE </td><td class="v">a=«k3Jd9s»; b=«k4Jd9s» </td>',
    '![Cookie: a=«k3Jd9s»](attachment:12)',
    'Send `Cookie: a=«k3Jd9s»` with it.',
    'Name : tracking\nPath : /\nValue : «k3Jd9s»\nDomain : \nSecure : 0\nHttponly : 0',
  ],
  'sessions in a URL': ['GET /a?sid=«abc123xyz»&page=2', 'https://a.example/?x=1&ticket=«ST-1-abcd»'],
  'other headers': [
    'Authorization: Basic «YWRtaW46YWRtaW4=»\nHost: a.example',
    'authorization: bearer «abc»',
    'Authorization: «k3Jd9s»',
    'Authorization: Custom «k3Jd9s»',
    'Authorization: SharedKey «jo:k3Jd9s/+=»',
    'Proxy-Authorization: NTLM «TlRMTVNTUAABAAAA»',
    'Authorization: Digest «username="jo", nonce="n1", response="6629fae4"»',
    'Authorization: AWS4-HMAC-SHA256 «Credential=A/20260101, Signature=fe5f80»',
    '{"Authorization":"Bearer «k3Jd9s»","Accept":"*/*"}',
    'X-Authorization: «k3Jd9s»',
    'X-API-Key: «k3Jd9s»\nX-Auth-Token: «k4Jd9s»\nApi-Key:«k5Jd9s»\nPRIVATE-TOKEN: «k6Jd9s»',
    'Ocp-Apim-Subscription-Key: «k3Jd9s»\nX-CSRF-Token: «k4Jd9s»\nX-Amz-Security-Token: «k5Jd9s»',
  ],
  commands: [
    "curl -X 'GET' -H 'Cookie: a=«k3Jd9s»; b=«k4Jd9s»' -H 'Authorization: Bearer «k5Jd9s»' 'https://a.example/'",
    'curl -H "X-Api-Key: «k3Jd9s»" https://a.example/',
    "curl -H 'X-Api-Key: «k3Jd9s»' -H 'Accept: */*' https://a.example/",
    "curl -u jo:«k3Jd9s» https://a.example/ --proxy-user 'jo:«k4Jd9s»'",
    "curl -b 'a=«k3Jd9s»' https://a.example/",
    'curl --cookie a=«k3Jd9s» https://a.example/',
    "curl -d 'user=jo&password=«k3Jd9s»' https://a.example/",
    String.raw`curl -d "{\"password\":\"«k3Jd9s»\",\"user\":\"jo\"}"`,
    'tool --password «k3Jd9s» --api-key=«k4Jd9s» --user jo',
    'mysql -h db -u root -p«k3Jd9s» shop',
    'sshpass -p «k3Jd9s» ssh jo@a.example',
    'USER jo\nPASS «k3Jd9s»\n230 Login successful.',
  ],
  bodies: [
    'user=jo&password=«p%40ss+w0rd»&next=%2F',
    'user%5Bpassword%5D=«k3Jd9s»&user[password_confirmation]=«k4Jd9s»&a=1',
    'log=jo&pwd=«k3Jd9s»&j_password=«k4»&txtPassword=«k5»&pass=«k6»&password_reg=«k7»',
    "user=jo&password=«k3Jd9s»' OR '1'='1",
    String.raw`{"user": "jo", "password": "«a \"b\" c»", "client_secret":"«k4Jd9s»", "n": 1}`,
    '{\n  "accessToken": "«k3Jd9s»",\n  "token_type": "bearer",\n  "password": «12345678»\n}',
    "{'password': '«k3Jd9s»'} array('db_pass' => '«k4Jd9s»')",
    "define('DB_PASSWORD', '«k3Jd9s»');\ndefine('DB_USER', 'jo');",
    '<user>jo</user><password>«k3Jd9s»</password>',
    '<wsse:Password Type="text">«k3Jd9s»</wsse:Password><Secret><![CDATA[«k4Jd9s»]]></Secret>',
    '<user name="jo" password="«k3Jd9s»"/><add key="ApiKey" value="«k4Jd9s»"/>',
    '<input type="hidden" name="csrf_token" value="«k3Jd9s»"><input value="«k4Jd9s»" type="password">',
    '--b\nContent-Disposition: form-data; name="password"\n\n«k3 Jd9s»\n--b\nContent-Disposition: form-data; name="user"\n\njo\n--b--',
    'DB_USER=jo\nDB_PASSWORD=«k3Jd9s»\nAWS_SECRET_ACCESS_KEY=«k4/Jd+9s»\nAPP_KEY=«base64:k5Jd9s=»',
    'spring.datasource.password=«k3Jd9s»\ndb:\n  password: «k4Jd9s»\n  port: 5432',
    'Server=db;User Id=jo;Password=«k3Jd9s»;Encrypt=true',
    'root:«$6$salt$k3Jd9s/k4Jd9s.k5Jd9s»:19000:0:99999:7:::',
    'Administrator:500:«aad3b435b51404eeaad3b435b51404ee:31d6cfe0d16ae931b73c59d7e0c089c0»:::',
    '-----BEGIN RSA PRIVATE KEY-----\n«MIIEow\nk3Jd9s==»\n-----END RSA PRIVATE KEY-----',
    'Found «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.k3Jd9s» and «AKIAIOSFODNN7EXAMPLE».',
  ],
  URLs: [
    'https://jo:«k3Jd9s»@a.example/x postgres://jo:«p@ss»@db/shop redis://:«k4Jd9s»@db',
    'GET /a?access_token=«k3Jd9s»&page=2&api_key=«k4Jd9s» HTTP/1.1',
    'Location: /a;jsessionid=«k3Jd9s»?page=2',
    'GET /a?next=%2Fb%3Ftoken%3D«k3Jd9s»%26page%3D2 HTTP/1.1',
    '`https://a.example/?token=«k3Jd9s»` (q)',
    'https://a.example/f?X-Amz-Signature=«k3Jd9s»&sig=«k4Jd9sk4Jd9sk4Jd9s»',
    'https://a.example/cb?code=«k3Jd9sk3Jd9sk3Jd9s»&key=«k4Jd9sk4Jd9sk4Jd9s»&lang=en',
  ],
  "a scanner's words": [
    'Nessus was able to log in with:\n\n  Username : admin\n  Password : «correct horse»\n\nDone.',
    'Nessus logged in with the following credentials :\n\n  User : sa\n  Pass : «k3Jd9s»',
    'It was possible to login as user postgres with password "«postgres»".',
    "It was possible to login as user 'jo' with password '«user»' and to run id.",
    'It was possible to connect to the VNC server with the password: «password»',
    'It was possible to connect to the VNC server with the password:\n    «password»',
    'It was possible to login with the following credentials <User>:<Password>\n\nmsfadmin:«k3Jd9s»\njo:«k4»\n\nSee port:22 too.',
    'Nessus logged in using a password of "«k3Jd9s»".',
    'Logged in as root with password «k3Jd9s».',
    'The default credentials admin:«k3Jd9s» work.',
    'Default credentials (tomcat/«s3cret») were accepted.',
    '| ftp-brute:\n|   Accounts:\n|     root:«k3Jd9s» - Valid credentials',
    '[22][ssh] host: 192.0.2.1   login: root   password: «k3Jd9s»',
    'The remote SNMP server replies to the following default community\nstring :\n\n«public»',
    'Community string: «private»',
    'GET `https://a.example/` (JSESSIONID)\n\nEvidence:\n\n```\n«6E9577A16BAC6191»\n```',
    'POST `https://a.example/` (access\\_token)\n\nEvidence:\n\n```\n«k3Jd9s-k4==»\n```',
    'The hash is «aad3b435b51404eeaad3b435b51404ee:31d6cfe0d16ae931b73c59d7e0c089c0».',
    'username: admin\npassword: «letmein»\n\nu=admin&p=«letmein»',
    'Cookie: a=«k3Jd9sk3Jd9s»\n\n<p>Your session is «k3Jd9sk3Jd9s»</p>',
  ],
};

const ORDINARY = [
  'The cookie lacks the Secure and HttpOnly flags, and has SameSite=None.',
  'Set-Cookie: sid=; Max-Age=0; Path=/',
  'GET `https://a.example/` (ASP.NET_SessionId)\n\nEvidence:\n\n```\nSet-Cookie: ASP.NET_SessionId\n```',
  'GET `https://a.example/` (password)\n\nEvidence:\n\n```\npassword\n```',
  'GET `https://a.example/` (page)\n\nEvidence:\n\n```\n1571234567\n```',
  'Vary: Cookie\nAccess-Control-Allow-Headers: Authorization, X-Api-Key\nAccess-Control-Allow-Credentials: true',
  'WWW-Authenticate: Basic realm="Manager"\nWWW-Authenticate: Bearer error="invalid_token"',
  'Authorization: the server does not check it.',
  'Authorization: Bearer <token>',
  'The password field has autocomplete enabled. Password: it is sent in the clear.',
  'The form contains the following password field:\n\n- password',
  'Log in with password authentication, or with the password that was sent.',
  '331 Please specify the password.\n331 Password required for anonymous',
  'GET /?page=../../etc/passwd HTTP/1.1\n\nroot:x:0:0:root:/root:/bin/bash',
  '/etc/passwd: root:x:0:0:root:/root:/bin/bash',
  'Minimum password len: 0\nPasswordComplexity = 1\nClearTextPassword = 0\nPasswordAuthentication yes',
  'password_policy=strict&password_reset_url=/reset&passwordField=pw1&token_type=bearer',
  '<td>Password:</td><input id="password" name="password" type="password">',
  '<label for="password">Password</label><a href="/reset?token=">Reset</a>',
  '{"password": null, "token": "", "hasPassword": true, "bypass": "x1", "compass": "n"}',
  'var password = document.getElementById("p").value; if (token == 1) session = this.s;',
  'PWD=/home/jo\nhttps://a.example:8443/a@b?code=404&key=name',
  'Name : Spooler\nValue : 1',
  'nmap -p 22 a.example; mysql -u root -p shop',
  'TLS_RSA_WITH_AES_128_CBC_SHA Kx=RSA Auth=RSA Enc=AES-CBC(128) Mac=SHA1',
  '![Password: the form](attachment:12)',
  'SID : S-1-5-21-1004336348-1177238915-682003330-512\nSignature Algorithm: sha256WithRSAEncryption',
  'Signature: sha256WithRSAEncryption\nKey: HKLM\\SOFTWARE\\Wow6432Node',
];

describe.each(Object.entries(SECRETS))('%s', (_, cases) => {
  test.each(cases)('%s', (marked) => {
    const forms = [
      (text) => text,
      (text) => text.replaceAll('\n', '\r\n'),
      (text) => `Request:\n\n\`\`\`\`\n${text}\n\`\`\`\`\n\nAfterwards`,
    ];
    for (const form of forms) {
      expect(mask(form(plain(marked)))).toEqual({
        text: form(masked(marked)),
        count: marked.split('«').length - 1,
      });
      expect(mask(form(masked(marked)))).toEqual({ text: form(masked(marked)), count: 0 });
    }
  });
});

test.each(ORDINARY)('%s stays', (text) => {
  expect(mask(text)).toEqual({ text, count: 0 });
});

test("secrets are found behind the escapes of a scanner's prose", () => {
  const text = prose('Cookie: _a=k3Jd9s_*x\n_db_password_: k4Jd9s\n<password>k5Jd9s</password>');
  expect(mask(text).text).not.toMatch(/Jd9s|x/);
});

test('a secret that an import cut off is masked, and the code block still ends', () => {
  const { text } = mask(codeBlock(`${'a\n'.repeat(1990)}{"password":"${'k3Jd9s'.repeat(9)}"}`));
  expect(text).toMatch(/\{"password":"•{8}\n\(cut short.*\n```$/);
});

test("a person's own steps lose only their cookies and Authorization headers", () => {
  const steps = 'Log in with password=letmein\n\nCookie: a=«k3Jd9s»\nAuthorization: Basic «k4Jd9s»';
  expect(maskReproduction(plain(steps), false).text).toBe(masked(steps));
  expect(maskReproduction(plain(steps), true).text).not.toContain('letmein');
});

// Work that grew with the square of these would outlast the test many times over.
test.each([
  'a',
  ' ',
  '\n',
  '"',
  '\\',
  '`',
  'a_',
  'a\\_',
  '%3d',
  'Cookie: ',
  'Cookie: a=b;',
  'Cookie: a=b\n',
  'password=',
  'password="',
  'password: a ',
  'password=abcd1234&',
  '<password ',
  '<input value="',
  '://a:',
  ' -u a:',
  'eyJaaaaaaaaaa-',
  'PRIVATE KEY-----',
  'credentials a:b\n',
  'Value : a\n',
  'mysql ',
  '(token)\n\nEvidence:\n\n',
  'a:credentials\n',
  'key=',
  '"a=b",',
  '$6$',
  'as a with password ',
  '_',
  ';',
  '<password>\n',
])('a long run of %j is masked and cut', (unit) => {
  const long = unit.repeat(100_000 / unit.length);
  const { text } = mask(`${long}\nCookie: ${long}\npassword=${long}\n\nCookie: z=k3Jd9s`);
  expect(text + excerptOf(text)).not.toContain('k3Jd9s');
});

describe('an excerpt', () => {
  const filler = (word) => Array.from({ length: 80 }, (_, at) => `<p>${word} ${at}</p>`).join('\n');
  const response = `HTTP/1.1 200 OK\nServer: a\n\n${filler('before')}\nSQL syntax error\n${filler('after')}`;

  test('keeps short evidence as it is', () => {
    const short = `Seen\r\n\r\n\r\n${evidence('Output', 'a\n\nb')}`;
    expect(excerptOf(short)).toBe(short);
  });

  test('keeps the status line and what is around the match', () => {
    const cut = excerptOf(
      [evidence('Evidence', 'SQL syntax error'), evidence('Response', response)].join('\n\n'),
    );
    expect(cut).toMatch(/HTTP\/1.1 200 OK\n…\n.*before 79<\/p>\nSQL syntax error\n<p>after 0.*\n…\n```$/s);
    expect(cut.length).toBeLessThan(600);
  });

  test("finds the match that Burp's prose names, and drops runs of blank lines", () => {
    const page = response.replace('SQL syntax error', '\n\n\n\n5d4f<b>x</b>');
    for (const prose of ['The payload 5d4f\\<b>x\\</b> was echoed.', 'It holds:\n\n- 5d4f\\<b>x\\</b>'])
      expect(excerptOf(`${prose}\n\n${evidence('Response', page)}`)).toMatch(/OK\n…\n.*79<\/p>\n\n5d4f<b>x/s);
  });

  test('keeps few of many short results', () => {
    const results = Array.from({ length: 40 }, (_, at) => `GET /\n\n${evidence('Evidence', `${at}`)}`);
    expect(excerptOf(results.join('\n\n')).match(/Evidence:/g)).toHaveLength(7);
  });

  test('keeps the start where nothing says what matched', () => {
    expect(excerptOf(evidence('Response', response))).toMatch(
      /^Response:\n\n```\nHTTP.*before 5<.*\n…\n```$/s,
    );
  });

  test('keeps few of many exchanges, each with its response, and every picture', () => {
    const exchange = `${evidence('Request', `GET / HTTP/1.1\n${filler('sent')}`)}\n\n${evidence('Response', response)}`;
    const cut = excerptOf(`${Array(30).fill(exchange).join('\n\n')}\n\n![Proof](attachment:3)`);
    expect(cut.length).toBeLessThan(3000);
    expect(cut.split('Request:').length).toBe(cut.split('Response:').length);
    expect(cut).toMatch(/```\n\n…\n\n!\[Proof\]\(attachment:3\)$/);
  });

  test('leaves code inside its fence', () => {
    const cut = excerptOf(evidence('Response', `\`\`\`\n![x](https://a.example/)\n${filler('a')}`));
    expect(cut).toMatch(/^Response:\n\n````\n```\n.*\n````$/s);
  });
});

/** One line of nuclei's output, for a host that is a name. */
export function nucleiResult(rule, host, ip, severity = 'high') {
  const record = {
    'template-id': rule,
    type: 'http',
    host: `https://${host}`,
    'matched-at': `https://${host}/${rule}`,
    ip,
    info: { name: `Exposed ${rule}`, severity },
  };
  return `${JSON.stringify(record)}\n`;
}

const compiled = new Map<string, RegExp>();

/** `*` stands for any run of characters. In IAM, but not in EventBridge, `?` stands for one. */
export function matchesWildcard(pattern: string, text: string, dialect: 'iam' | 'events'): boolean {
  const key = `${dialect}:${pattern}`;
  let expression = compiled.get(key);
  if (!expression) {
    const escaped = pattern.replace(/[.+^${}()|[\]\\]/g, '\\$&');
    expression = new RegExp(`^${escaped.replaceAll('*', '.*').replaceAll('?', dialect === 'iam' ? '.' : '\\?')}$`, 's');
    compiled.set(key, expression);
  }
  return expression.test(text);
}

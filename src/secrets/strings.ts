/** A copy of plain data with each string replaced. `path` names its place, as `task.text` does. */
export function mapStrings<T>(data: T, change: (text: string, path: string) => string, path = ''): T {
  if (typeof data === 'string') return change(data, path) as T;
  const inner = (value: unknown, key: string | number): unknown =>
    mapStrings(value, change, path ? `${path}.${key}` : `${key}`);
  if (Array.isArray(data)) return data.map(inner) as T;
  if (data?.constructor !== Object) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, inner(value, key)])) as T;
}

import * as v from 'valibot';

/** For data that may be torn or of another kind, such as a transcript row or a cache: undefined unless it fits. */
export function parseIfValid<S extends v.GenericSchema>(
  schema: S,
  text: string | undefined,
): v.InferOutput<S> | undefined {
  const data = text ? tryJson(text) : undefined;
  if (data === undefined) return undefined;
  const result = v.safeParse(schema, data);
  return result.success ? result.output : undefined;
}

/** For data that must fit. The error names the first field that does not. */
export function parseJson<S extends v.GenericSchema>(schema: S, text: string): v.InferOutput<S> {
  const result = v.safeParse(schema, JSON.parse(text), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(`${v.getDotPath(issue) ?? 'value'}: ${issue.message}`);
}

/** Undefined if the text is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

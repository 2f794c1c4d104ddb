import * as v from 'valibot';

/** For another program's changing format: a field of an unexpected shape counts as absent and spoils nothing else. */
export function lenient<S extends v.GenericSchema>(
  schema: S,
): v.SchemaWithFallback<v.OptionalSchema<S, undefined>, undefined> {
  return v.fallback(v.optional(schema), undefined);
}

export const text = lenient(v.string());
export const flag = lenient(v.boolean());

import { applyEdits, findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';

// jsonc-parser's own `modify` reformats the neighbours of what it changes. These edits leave every other byte alone,
// and a removal undoes an insertion exactly.

/** Sets the value at `path`, creating what leads to it. An index of -1 appends to an array. */
export function setAt(text: string, path: JSONPath, value: unknown): string {
  const existing = nodeAt(text, path);
  if (existing)
    return splice(text, existing.offset, endOf(existing), render(text, value, indentAt(text, existing.offset)));

  const key = path.at(-1);
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent) return setAt(text, path.slice(0, -1), typeof key === 'string' ? { [key]: value } : [value]);

  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent.offset);
  const indent = outer + indentUnit(text);
  const item = `${lineBreak(text)}${indent}${typeof key === 'string' ? `${JSON.stringify(key)}: ` : ''}${render(text, value, indent)}`;
  if (last) return splice(text, endOf(last), endOf(last), `,${item}`);
  return splice(text, parent.offset + 1, endOf(parent) - 1, `${item}${lineBreak(text)}${outer}`);
}

export function removeAt(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const item = value?.parent?.type === 'property' ? value.parent : value;
  const parent = item?.parent;
  if (!item || !parent?.children) return text;
  const index = parent.children.indexOf(item);
  const [before, after] = [parent.children[index - 1], parent.children[index + 1]];
  if (before) return splice(text, endOf(before), endOf(item), '');
  if (after) return splice(text, item.offset, after.offset, '');
  return splice(text, parent.offset + 1, endOf(parent) - 1, '');
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineBreak(text) + indent);
}

function splice(text: string, start: number, end: number, content: string): string {
  return applyEdits(text, [{ offset: start, length: end - start, content }]);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function indentUnit(text: string): string {
  return /\n([ \t]+)"/.exec(text)?.[1] ?? '  ';
}

function lineBreak(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

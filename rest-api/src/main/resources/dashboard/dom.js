// Builds elements from data. Text only ever becomes a text node, never markup.

const SVG = new Set(["svg", "path", "rect", "line", "text", "circle", "g", "title"]);

/**
 * `h("a.button", {href}, "Open")`. Attributes are optional; null and false children are left out.
 * @param {string} selector
 * @param {[Attributes, ...Child[]] | Child[]} rest
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = isObject(rest[0]) ? rest[0] : {};
  const children = /** @type {Child[]} */ (rest.slice(attributes === rest[0] ? 1 : 0));
  if (classes.length > 0) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) Object.assign(node, { [name]: value });
    else if (name === "style") node.style.cssText = String(value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...flatten(children));
  return node;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return value != null && Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child == null || child === false) return [];
  return [child instanceof Node ? child : String(child)];
}

/** @param {Node} node */
const isElement = (node) => node instanceof HTMLElement || node instanceof SVGElement;
/**
 * What a node must share with one of the last refresh to be taken for it.
 * @param {Node} node
 */
function identity(node) {
  if (!isElement(node)) return node.nodeName;
  return `${node.nodeName}/${node.dataset.key ?? (node.id || node.classList[0] || "")}`;
}

/**
 * Changes only what differs, so that focus, selection and scrolling outlast a refresh.
 * @param {Element} parent
 * @param {...Child} children
 */
export function update(parent, ...children) {
  patchChildren(parent, h("div", children));
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  const spare = Map.groupBy([...old.childNodes], identity);
  const wanted = [...fresh.childNodes].map((child) => {
    const present = spare.get(identity(child))?.shift();
    if (!present) return child;
    if (isElement(present) && isElement(child)) patch(present, child);
    else if (present.nodeValue !== child.nodeValue) present.nodeValue = child.nodeValue;
    return present;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  // Moving a node takes its focus away, so the others are arranged around the one that has it.
  let next = old.firstChild;
  for (const node of wanted) {
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

/**
 * @param {HTMLElement | SVGElement} old
 * @param {HTMLElement | SVGElement} fresh
 */
function patch(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  old.onsubmit = fresh.onsubmit;
  patchChildren(old, fresh);
}

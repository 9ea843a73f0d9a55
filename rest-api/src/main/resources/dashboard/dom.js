// Builds elements from data. Text only ever becomes a text node, never markup.

const SVG = new Set(["svg", "path", "rect", "line", "text", "circle", "g", "title"]);

/** `h("a.button", {href}, "Open")`. Attributes are optional; null and false children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length > 0) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name === "style") node.style.cssText = value;
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...rest.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** Changes only what differs, so that focus, selection and scrolling outlast a refresh. */
export function update(parent, ...children) {
  patchChildren(parent, h("div", children));
}

function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, at) => {
    const present = old.childNodes[at];
    if (!present) old.append(child);
    else if (present.nodeName !== child.nodeName || present.dataset?.key !== child.dataset?.key)
      present.replaceWith(child);
    else if (child.nodeType !== Node.TEXT_NODE) patch(present, child);
    else if (present.data !== child.data) present.data = child.data;
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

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

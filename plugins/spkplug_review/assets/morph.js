// Make a part of the page equal to its new version. Untouched elements keep their focus, scroll and typing.

function morph(old, fresh) {
  if (old.isEqualNode(fresh) || old.hasAttribute?.("data-kept")) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  // Children pair up by id, and the others by their order among those with the same tag.
  const keyOf = (node) => node.id || node.nodeName;
  const spare = Map.groupBy([...old.childNodes].reverse(), keyOf);
  const children = [...fresh.childNodes].map((node) => {
    const match = spare.get(keyOf(node))?.pop();
    if (match) morph(match, node);
    return match ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const node of children) {
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}

function redraw(html) {
  const focused = document.activeElement;
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll("[data-live]")) {
    if (byId(fresh.id)) morph(byId(fresh.id), fresh);
  }
  // An element that moved has lost the focus.
  if (focused !== document.activeElement) focused.focus();
  setExcerpt(excerpt);
  dispatchEvent(new Event("redrawn"));
}


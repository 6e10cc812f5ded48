// The app works without this script, which adds the key "/" and live pages.
"use strict";

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) {
    return;
  }
  const field = document.querySelector("input[type=search]");
  const form = document.querySelector("#views a[href$='/search'], #views a[href$='/pages']");
  if (field) {
    event.preventDefault();
    field.focus();
    field.select();
  } else if (form) {
    event.preventDefault();
    form.click();
  }
});

// update changes only what differs, so that focus, selection and scrolling stay as they are.
function update(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) {
      node.nodeValue = wanted.nodeValue;
    }
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) {
      node.removeAttribute(name);
    }
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) {
      node.setAttribute(name, value);
    }
  }
  let next = node.firstChild;
  for (const child of [...wanted.childNodes]) {
    const match = counterpart(child, next);
    if (!match) {
      node.insertBefore(child, next);
      continue;
    }
    removeUpTo(next, match);
    update(match, child);
    next = match.nextSibling;
  }
  removeUpTo(next, null);
}

// counterpart looks ahead only for an element with an id.
function counterpart(wanted, first) {
  for (let node = first; node; node = wanted.id ? node.nextSibling : null) {
    if (node.nodeName === wanted.nodeName && node.id === wanted.id) {
      return node;
    }
  }
  return null;
}

function removeUpTo(first, end) {
  for (let node = first; node !== end; ) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

// keepingPlace holds the topmost visible section still, while others come and go above it.
function keepingPlace(change) {
  const section = [...document.querySelectorAll("section")].find((s) => s.getBoundingClientRect().bottom > 0);
  const top = section?.getBoundingClientRect().top;
  change();
  if (scrollY > 0 && section?.isConnected) {
    scrollBy(0, section.getBoundingClientRect().top - top);
  }
}

// refresh reports whether the server has answered.
async function refresh() {
  try {
    const response = await fetch(location.href);
    // The page of a busy server is not live, and would end the watch.
    if (response.status > 500) {
      return false;
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.title = page.title;
    keepingPlace(() => update(document.body, page.body));
    return true;
  } catch {
    return false;
  }
}

async function follow() {
  let hasAnswered = true;
  while (document.body.hasAttribute("data-live")) {
    document.getElementById("following").hidden = !hasAnswered;
    document.getElementById("lost").hidden = hasAnswered;
    await new Promise((resolve) => setTimeout(resolve, hasAnswered ? 2000 : 5000));
    if (!document.hidden) {
      hasAnswered = await refresh();
    }
  }
}

follow();

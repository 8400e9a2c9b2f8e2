// The part of Browser that lives in the page. Evaluating this file gives {tree, refOf, element, point, scroll, timers, settled}.
(() => {
  const KEY = Symbol.for("trodden.page");
  if (window[KEY]) return window[KEY];

  const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "defs", "title", "br"]);
  const COPIED = ["id", "class", "name", "role", "placeholder", "title", "href", "data-testid"];
  const DEEPEST = 150;
  const LONGEST_PAUSE = 1000;  // ms
  const FEWEST_ROWS = 3;
  const refs = new WeakMap();
  const elements = new Map();
  let lastRef = 0;
  let leaving = false;
  addEventListener("beforeunload", () => { leaving = true; });

  // A page that re-inserts an element when it is hovered makes the browser give the press to an ancestor. Pass it on.
  let aimedAt = null;
  for (const type of ["mousedown", "mouseup"]) {
    addEventListener(type, (event) => {
      const meant = aimedAt;
      if (type === "mouseup") aimedAt = null;
      const missed = meant && event.isTrusted && event.target !== meant && event.target.contains(meant);
      if (!missed || !meant.contains(document.elementFromPoint(event.clientX, event.clientY))) return;
      event.stopImmediatePropagation();
      meant.dispatchEvent(new MouseEvent(type, event));
    }, true);
  }

  const squeezed = (text) => (text || "").replace(/\s+/g, " ").trim();

  function refOf(node) {
    if (!refs.has(node)) {
      refs.set(node, ++lastRef);
      elements.set(lastRef, new WeakRef(node));
    }
    return refs.get(node);
  }

  function labelOf(element) {
    const named = (element.getAttribute("aria-labelledby") || "").split(" ")
      .map((id) => id && element.ownerDocument.getElementById(id)?.textContent).join(" ");
    const label = element.labels?.[0];
    const own = label && [...label.childNodes].filter((part) => !part.contains(element)).map((part) => part.textContent);
    return squeezed(element.getAttribute("aria-label") || named.trim() || own?.join(" ") || element.getAttribute("alt"));
  }

  function attributesOf(element, style) {
    const attrs = {};
    const put = (name, value) => { if (value) attrs[name] = String(value); };
    for (const name of COPIED) put(name, element.getAttribute(name));
    put("label", labelOf(element));
    const boxed = element.type === "checkbox" || element.type === "radio";
    if (element.localName === "input") put("type", element.type);
    if (element.localName === "select") put("value", [...element.selectedOptions].map((o) => squeezed(o.label)).join(", "));
    else if (element.localName === "textarea" || (element.localName === "input" && !boxed)) put("value", element.value);
    put("checked", (boxed && element.checked) || element.getAttribute("aria-checked") === "true");
    put("selected", element.selected === true || element.getAttribute("aria-selected") === "true");
    put("disabled", element.matches(":disabled") || element.getAttribute("aria-disabled") === "true");
    put("readonly", element.readOnly === true);
    put("focused", element === element.ownerDocument.activeElement && element.localName !== "body");
    if (style.backgroundColor !== "rgba(0, 0, 0, 0)") put("background", style.backgroundColor);
    return attrs;
  }

  function contentOf(element) {
    if (element.localName === "slot") return element.assignedNodes({ flatten: true });
    return [...(element.shadowRoot || element).childNodes];
  }

  // A node is [tag, text, attrs, children, ref, box], as trodden.core.tree.Node.
  // Below a box of no size that clips, `escapes` has the positions that still show.
  function build(element, depth, listed, escapes) {
    const tag = element.localName;
    if (SKIPPED.has(tag)) return null;
    const style = getComputedStyle(element);
    if (style.display === "none" || (style.contentVisibility === "hidden")) return null;
    const rect = element.getBoundingClientRect();
    const empty = !listed && (rect.width === 0 || rect.height === 0) && style.display !== "contents";
    if (escapes?.includes(style.position)) escapes = null;
    if (empty && depth && style.overflow !== "visible") escapes ??= ["fixed", "absolute"];
    if (escapes && (style.transform !== "none" || style.contain !== "none")) return null;
    if (escapes && style.position !== "static") escapes = ["fixed"];
    const invisible = style.visibility !== "visible" || Boolean(escapes);
    let content = ["textarea", "iframe", "frame"].includes(tag) ? [] : contentOf(element);
    if (tag === "details" && !element.open) content = content.filter((part) => part.localName === "summary");
    const children = [];
    let text = "";
    if (depth >= DEEPEST || !content.some((part) => part.nodeType === Node.ELEMENT_NODE)) {
      if (!invisible) text = squeezed(content.filter((part) => part.nodeType !== Node.COMMENT_NODE).map((part) => part.textContent).join(""));
    } else {
      for (const part of content) {
        if (part.nodeType === Node.ELEMENT_NODE) {
          const child = build(part, depth + 1, listed || tag === "select", escapes);
          if (child) children.push(child);
        } else if (part.nodeType === Node.TEXT_NODE && !invisible && squeezed(part.data)) {
          children.push(["#text", squeezed(part.data), {}, [], refOf(part), null]);
        }
      }
    }
    if ((empty || invisible) && !children.length && depth) return null;
    const box = [rect.left + scrollX, rect.top + scrollY, rect.width, rect.height].map(Math.round);
    const attrs = attributesOf(element, style);
    if (isVirtual(element, style, children)) attrs.virtual = "true";
    return [tag, text, attrs, children, refOf(element), box];
  }

  // It scrolls much further than its rows reach.
  function isVirtual(element, style, children) {
    if (!/auto|scroll/.test(style.overflowY) || element.scrollHeight < 2 * element.clientHeight) return false;
    const boxes = [];
    (function gather(nodes) {
      for (const [tag, text, , inner, , box] of nodes) text && box || tag === "img" ? boxes.push(box) : gather(inner);
    })(children);
    const reach = boxes.reduce((most, box) => Math.max(most, box[1] + box[3]), -Infinity) - boxes.reduce((least, box) => Math.min(least, box[1]), Infinity);
    return boxes.length >= FEWEST_ROWS && element.scrollHeight - reach > element.clientHeight / 2;
  }

  function tree() {
    const root = (document.body && build(document.body, 0, false)) || ["body", "", {}, [], 0, null];
    root[2].url = location.href;
    return root;
  }

  function element(ref) {
    const node = elements.get(ref)?.deref();
    if (!node?.isConnected) return null;
    return node.nodeType === Node.TEXT_NODE ? node.parentElement : node;
  }

  // Where a click reaches the element: on its first words, so as to miss the buttons in a row, else anywhere uncovered.
  function point(ref) {
    const target = (aimedAt = element(ref));
    if (!target) return null;
    const reaches = ([x, y]) => {
      const hit = target.getRootNode().elementFromPoint(x, y);
      return hit && (target.contains(hit) || [...(target.labels || [])].some((label) => label.contains(hit)));
    };
    const spots = () => {
      const words = document.createTreeWalker(target, NodeFilter.SHOW_TEXT, (text) => squeezed(text.data) ? 1 : 3);
      const range = document.createRange();
      if (words.nextNode()) range.selectNodeContents(words.currentNode);
      const shares = [0.5, 0.25, 0.75, 0.08, 0.92];
      return [...range.getClientRects(), ...target.getClientRects()].flatMap((rect) =>
        shares.flatMap((across) => shares.map((down) => [rect.left + rect.width * across, rect.top + rect.height * down])));
    };
    const found = spots().find(reaches);
    if (found) return found;
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const seeThrough = getComputedStyle(target).pointerEvents === "none" && target.ownerSVGElement;  // a shape's caption
    return spots().find(reaches) || (seeThrough ? spots()[0] : null);
  }

  // Screens overlap, so that every row is whole on one. Resolves to how far the list is then scrolled.
  async function scroll(list, screens) {
    list.scrollTo({ top: screens * list.clientHeight * 0.8, behavior: "instant" });
    await new Promise(requestAnimationFrame);
    return Math.round(list.scrollTop);
  }

  // Forms often take in what was typed only after a pause. Gives a function that waits for the timers set meanwhile.
  function timers() {
    const usual = window.setTimeout;
    let due = 0;
    const noting = (work, delay, ...rest) => {
      if (delay <= LONGEST_PAUSE) due = Math.max(due, performance.now() + Number(delay));
      return usual(work, delay, ...rest);
    };
    window.setTimeout = noting;
    return async () => {
      await new Promise((next) => usual(next, 10));
      if (window.setTimeout === noting) window.setTimeout = usual;
      await new Promise((next) => usual(next, due - performance.now() + 1));
    };
  }

  // Resolves once the document has not changed for `quiet` ms: true, or false if `limit` ms passed first.
  function settled(quiet, limit) {
    return new Promise((resolve) => {
      const began = performance.now();
      let changed = began;
      const observer = new MutationObserver(() => { changed = performance.now(); });
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
      (function check() {
        const now = performance.now();
        const calm = now - changed >= quiet && document.readyState !== "loading" && !leaving;
        if (!calm && now - began < limit) return void setTimeout(check, Math.max(quiet - (now - changed), 5));
        observer.disconnect();
        leaving = false;  // a download, or a refused navigation
        resolve(calm);
      })();
    });
  }

  return (window[KEY] = { tree, refOf, element, point, scroll, timers, settled });
})()

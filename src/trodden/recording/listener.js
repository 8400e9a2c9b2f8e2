// Runs in every frame, given the page script's helpers. It reports what is done there, with the tree from just before.
(page) => {
  const KEY = Symbol.for("trodden.listener");
  if (window[KEY]) return;

  const CLICKABLE = "a[href], button, summary, [role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=switch]";
  const NOT_TYPED = new Set(["checkbox", "radio", "button", "submit", "reset", "image", "file"]);
  const MODIFIERS = { ctrlKey: "Control", altKey: "Alt", metaKey: "Meta" };
  const EDITING = /^(Backspace|Delete|Home|End|Insert|ArrowLeft|ArrowRight|[acvxyz])$/i;
  const BROWSERS_OWN = /^(F(5|11|12)|Alt\+Arrow(Left|Right)|(Control|Meta)\+(Shift\+)?([flnrtw0=+-]|Tab))$/i;
  const DRAG_PIXELS = 12;
  const LOOK_MS = 200;

  const passwords = new Set();  // by ref: "show password" turns such a field into a plain one
  let listening = true;
  let looking = null;
  let pressed = null;  // the pointer or key that is down; the clicks that follow from it are no news
  let editing = null;
  let before = null;  // the tree when a key went down on a box or a button
  let actedAt = -Infinity;

  const heard = [];
  const on = (type, listener) => heard.push([type, (event) => listening && listener(event)]);
  const listen = () => heard.forEach(([type, listener]) => addEventListener(type, listener, true));
  const targetOf = (event) => event.composedPath()[0];
  const byPageScript = (event) => !event.isTrusted && /\b(https?|file):\/\//.test(new Error().stack);
  const isField = (element) => element.isContentEditable || element.localName === "textarea"
    || (element.localName === "input" && !NOT_TYPED.has(element.type));
  const frameIndex = (holder, frame) => Array.from({ length: holder.length }, (_, at) => holder[at]).indexOf(frame);
  const pathOf = (frame) => frame === frame.parent ? [] : [...pathOf(frame.parent), frameIndex(frame.parent, frame)];

  function view() {
    const tree = page.tree();
    const frames = {};
    (function visit([tag, , attrs, children, ref]) {
      if (attrs.type === "password") passwords.add(ref);
      else if (passwords.has(ref)) attrs.type = "password";
      if (tag === "iframe" || tag === "frame") frames[ref] = frameIndex(window, page.element(ref).contentWindow);
      children.forEach(visit);
    })(tree);
    return { tree, frames };
  }

  function report(kind, details = {}) {
    const text = JSON.stringify({ kind, path: pathOf(window), ...details }, (_, value) => value?.toWellFormed?.() ?? value);
    return window.__troddenRecord(text).then((wanted) => { listening = wanted; }, () => {});
  }

  function act(kind, element, details) {
    const targets = [];
    for (let node = element; node; node = node.parentElement || node.getRootNode().host) targets.push(page.refOf(node));
    actedAt = performance.now();
    report(kind, { targets, ...details });
    lookSoon();
  }

  function look() {
    clearTimeout(looking);
    looking = null;
    return report("look", { view: view() });
  }

  function lookSoon() {
    if (listening) looking ??= setTimeout(look, LOOK_MS);
  }

  function clicked(element) {
    const box = element.closest("label")?.control;
    const meant = element.closest(CLICKABLE) || (NOT_TYPED.has(box?.type) && box.checkVisibility() ? box : element);
    return meant.closest("select") || meant === document.documentElement ? null : meant;
  }

  // A click is taken as the button goes down, since many widgets act then and are gone before it comes up.
  on("pointerdown", (event) => {
    if (byPageScript(event)) return;
    const element = clicked(targetOf(event));
    pressed = event;
    editing = before = null;
    if (element) act(event.button === 2 ? "right click" : "click", element, { view: view() });
  });

  on("pointerup", (event) => {
    const moved = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > DRAG_PIXELS;
    if (moved && !getSelection().toString() && !isField(pressed.target)) act("drag", targetOf(event), { view: view() });
  });
  on("drop", (event) => act("drag", targetOf(event), { view: view() }));

  on("click", (event) => {
    const element = clicked(targetOf(event));
    if (!element || byPageScript(event) || (pressed && event.isTrusted)) return;
    act("click", element, { view: before || view() });
    before = null;
  });

  on("keydown", (event) => {
    const element = targetOf(event);
    if (byPageScript(event) || event.isComposing || !event.key) return;
    if (["Shift", "CapsLock", "AltGraph", "Dead", "Process", ...Object.values(MODIFIERS)].includes(event.key)) return;
    pressed = before = null;
    const held = event.getModifierState("AltGraph") ? [] : Object.keys(MODIFIERS).filter((flag) => event[flag]);
    const letter = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
    const button = element.matches("button, summary") || (element.localName === "input" && !isField(element));
    const box = element.type === "checkbox" || element.type === "radio";
    const clicks = event.key === "Enter" ? (button && !box) || element.matches("a[href]") : event.key === " " && button;
    if (clicks || (element.type === "radio" && event.key.startsWith("Arrow"))) return void (before = view());
    if (isField(element)) {
      if (letter || EDITING.test(event.key)) return;
      if (element.localName !== "input" && !held.length && /^(Enter|Arrow)/.test(event.key)) return;
    } else if (element.localName === "select" || (letter && (passwords.size || element.localName.includes("-")))) {
      return;  // a letter that misses its field may belong to a password
    }
    const names = [...held.map((flag) => MODIFIERS[flag]), ...(event.shiftKey && !letter ? ["Shift"] : [])];
    const text = [...names, event.key === " " ? "Space" : event.key].join("+");
    if (BROWSERS_OWN.test(text)) return;
    pressed = event;
    editing = null;
    act("press", element, { view: view(), text });
  });

  on("input", (event) => {
    const element = targetOf(event);
    if (byPageScript(event)) return;
    if (element.type === "file") return act("upload", element, { view: view(), text: [...element.files].map((file) => file.name).join(", ") });
    const chosen = element.localName === "select" && [...element.selectedOptions].map((option) => option.label.trim());
    if (!chosen && !isField(element)) return;
    const text = chosen ? chosen.join(", ") : element.isContentEditable ? element.innerText.trim() : element.value;
    act(chosen ? "select" : "type", element, { text, view: editing === element ? null : view() });
    editing = element;
  });

  on("focusout", () => {
    if (editing) report("blur");
    editing = null;
  });

  const confirm = window.confirm.bind(window);
  window.confirm = (...message) => {
    const accepted = confirm(...message);
    if (listening) report(accepted ? "accept" : "dismiss");
    return accepted;
  };

  // Only what the page itself starts comes this way, so the next page is known not to be a typed address.
  window.navigation?.addEventListener("navigate", ({ destination, navigationType, downloadRequest }) => {
    if (window !== top || !listening) return;
    if (navigationType !== "traverse") {
      if (!destination.sameDocument && downloadRequest === null) report("leave");
    } else if (performance.now() - actedAt < 100 && !document.activeElement?.matches("body")) {
      report("leave");
    } else if (destination.sameDocument) {
      report("navigate", { text: destination.url });
    }
  });

  // Editors build their frames by document.write, which removes all listeners.
  new MutationObserver(listen).observe(document, { childList: true });
  listen();
  new MutationObserver(lookSoon).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  addEventListener("load", () => listening && look());
  if (window === top && document.readyState === "loading") {
    const how = performance.getEntriesByType("navigation")[0]?.type;
    const linked = how === "navigate" && document.referrer;
    report(linked ? "follow" : how === "reload" ? "reload" : "navigate", { text: location.href });
  }
  window[KEY] = look;
}

// Small helpers for the page. Names only ever enter it as text nodes and attributes.

export const CLICK_PIXELS = 3; // A pointer that moves further is dragging.

export const $ = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const count = (number) => number.toLocaleString("en");
export const fileName = (path) => path.split(/[\\/]/).pop();

export function signed(value) {
  const size = Math.abs(value).toFixed(2);
  return Number(size) ? (value < 0 ? "−" : "+") + size : size;
}

export function element(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes, ...children) {
  return filled(document.createElementNS($("diagram").namespaceURI, tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Writing only what differs spares the browser a layout.
export function set(id, properties) {
  const node = $(id);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) {
      if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
    } else if (node[name] !== value) node[name] = value;
  }
}

export const say = (id, text) => set(id, { textContent: text });
export const show = (id, shown) => set(id, { hidden: !shown });

const colours = {};
export function colour(name) {
  return (colours[name] ??= getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
}

// A canvas, wiped, as sharp as the screen, and measured in CSS pixels.
export function freshCanvas(id) {
  const canvas = $(id),
    width = canvas.clientWidth,
    height = canvas.clientHeight;
  set(id, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  return { pen, width, height };
}

export function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

export function stroke(pen, points, style, width) {
  trace(pen, points);
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.stroke();
}

// Calls `move` with each pointer event of a drag, and `end` after it.
export function onDrag(id, move, end = () => {}) {
  const node = $(id);
  node.onpointerdown = (first) => {
    if (first.button) return;
    node.setPointerCapture(first.pointerId);
    node.onpointermove = (event) => move(event, first);
    move(first, first);
  };
  node.onpointerup = node.onpointercancel = () => {
    node.onpointermove = null;
    end();
  };
}

// Whether a key is meant for a field or for the browser, not for us.
export function isTyping(event) {
  return event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=number], select");
}

// Keys, by their place on the keyboard, that press buttons while a page is shown.
export function shortcuts(page, buttons) {
  addEventListener("keydown", (event) => {
    if (!$(page).hidden && !event.repeat && !isTyping(event)) press(buttons[event.code]);
  });
}

export function press(id) {
  if (id && !$(id).closest("[hidden]")) $(id).click();
}

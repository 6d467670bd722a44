// Elements, canvases and the tooltip. Text enters the page only as text nodes or on a canvas.

const TOOLTIP_GAP = 14;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const found = document.querySelector(selector);

  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return find(`#${id}`, HTMLElement);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);

  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} name A variable of the style sheet. */
export function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Empties a canvas, and gives a context that draws in CSS pixels. @param {HTMLCanvasElement} canvas */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);

  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = 'middle';
  return context;
}

/** With no lines it goes away. @param {MouseEvent} event @param {(Node | string)[]} lines */
export function showTooltip(event, lines) {
  const tooltip = byId('tooltip');

  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map((line) => element('div', '', line)));
  tooltip.style.left = '0';

  const { width, height } = tooltip.getBoundingClientRect();
  const below = event.clientY + TOOLTIP_GAP;
  const left = Math.min(event.clientX + TOOLTIP_GAP, innerWidth - width - TOOLTIP_GAP);

  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${below + height < innerHeight ? below : below - height - 2 * TOOLTIP_GAP}px`;
}

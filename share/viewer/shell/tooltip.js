import {element, fill} from './dom.js';

const GAP = 14;
const tooltip = element('div', {id: 'tooltip', role: 'tooltip', hidden: true});

export function hideTooltip() {
    tooltip.hidden = true;
}

/**
 * Shows a heading and further lines beside the pointer.
 * @param {MouseEvent} event
 * @param {Child[]} lines
 */
export function showTooltip(event, ...lines) {
    fill(tooltip, ...lines.map(line => line && element('div', {}, line)));
    document.body.append(tooltip);
    tooltip.hidden = false;
    const place = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
        Math.max(0, at + GAP + size < room ? at + GAP : at - GAP - size);
    tooltip.style.transform = `translate(${place(event.clientX, tooltip.offsetWidth, window.innerWidth)}px, ` +
        `${place(event.clientY, tooltip.offsetHeight, window.innerHeight)}px)`;
}

/**
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => Child[] | null} describe Null where there is nothing to say.
 */
export function attachTooltip(target, describe) {
    target.addEventListener('mousemove', event => {
        const lines = describe(event);
        if (lines)
            showTooltip(event, ...lines);
        else
            hideTooltip();
    });
    target.addEventListener('mouseleave', hideTooltip);
}
